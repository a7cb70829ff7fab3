"""Seeded scenes with exact labels.

words (what to write) -> lettering (flat, shaped ink) -> placement (bent and seen in perspective)
-> canvas (painted on surfaces, then photographed) -> scenes (random ones) and gallery (the samples).
"""
