"""The parts of the Codebooks page."""
