"""The one picture viewer: zoom, pan, layers, hover, click and a table, kept across reruns."""

from scenetext_ui.viewer.component import Click, viewer
from scenetext_ui.viewer.layers import Layer, Tint

__all__ = ["Click", "Layer", "Tint", "viewer"]
