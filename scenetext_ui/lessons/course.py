"""The lessons in their order, and the paper that each is from."""

from scenetext_ui.lessons import (
    bricks,
    codebook_size,
    double_threshold,
    location,
    neighbors,
    segmentation,
    stability,
)

MSER_PAPER = (
    "Wiwatcharakoses and Patanukhom, *MSER Based Text Localization for Multi-language Using "
    "Double-Threshold Scheme*"
)
OAP_PAPER = (
    "Sriman and Schomaker, *Object Attention Patches for Text Detection and Recognition in Scene Images "
    "using SIFT*"
)
_PAPERS = dict.fromkeys((stability, neighbors, segmentation, bricks, double_threshold), MSER_PAPER)
_PAPERS |= dict.fromkeys((location, codebook_size), OAP_PAPER)
LESSONS = {module.LESSON.name: module.LESSON for module in _PAPERS}
PAPERS = {module.LESSON.name: paper for module, paper in _PAPERS.items()}
