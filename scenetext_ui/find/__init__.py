"""The parts of the Find text page."""
