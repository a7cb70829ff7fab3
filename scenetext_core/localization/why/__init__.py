"""Why the finder decided as it did: the story of a spot, its remedy, and the cause of a miss."""
