"""The Report page, and the one HTML page that a student hands in."""
