"""Character recognition by Object Attention Patches (Sriman and Schomaker, 2015)."""
