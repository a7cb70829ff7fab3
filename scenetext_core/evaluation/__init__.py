"""How well a method does on labeled pictures, why it misses, and which settings do better."""
