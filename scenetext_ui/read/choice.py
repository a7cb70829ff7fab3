"""The choice of what to read with."""

import os
from pathlib import Path

import streamlit as st

from scenetext_core.reading.ctc.lines import LineReader
from scenetext_core.reading.readers import DEFAULT_READER, Reader, load_plugin, load_reader
from scenetext_core.recognition.model_files import describe_alphabet
from scenetext_ui import models
from scenetext_ui.text import plain

PLUGIN = "plugin"
_LETTERS = {
    DEFAULT_READER: "Latin letters with their accents, Thai, digits",
    "latin": "Latin letters with their accents, digits",
    "latin-upper": "Latin capitals with their accents",
    "latin-lower": "Latin small letters with their accents",
    "digits": "0 to 9",
    "thai": "Thai with its marks, digits",
}


def reader_choice() -> Reader:
    """A plug-in is the default where the host has named one. Visitors never give its path or its file."""
    named, default = {DEFAULT_READER: "Latin and Thai"} | models.SHIPPED, DEFAULT_READER
    if path := os.environ.get("SCENETEXT_READER"):
        named, default = {PLUGIN: f"This server's model: {Path(path).stem[-40:]}"} | named, PLUGIN
    chosen = models.own_or_named(named, default)
    reader = load_plugin(Path(path)) if path and chosen == PLUGIN else load_reader(chosen)
    st.caption(f"It knows {plain(_alphabet(reader)[:200])}.")
    return reader


def key_of(reader: LineReader) -> str:
    return PLUGIN if reader.plugin else reader.name


def method_caption(reader: Reader) -> str:
    if not isinstance(reader, LineReader):
        return (
            "Reading is ours, and in neither paper: one small network proposes where the characters are, and "
            "the neural matcher of the Recognize page names them."
        )
    if reader.plugin:
        return (
            "Reading is in neither paper. A PaddleOCR network that the host installed reads each line. Our "
            "network turns the line upright, and reads it if it has letters that the other lacks."
        )
    return (
        "Reading is ours, and in neither paper: one small network reads a whole line at once, and a list of "
        "common words settles its doubts."
    )


def _alphabet(reader: Reader) -> str:
    if not isinstance(reader, LineReader):
        return describe_alphabet(reader)
    if reader.plugin:
        return f"{len(reader.plugin.characters):,} characters, and leaves Thai to our reader if it lacks it"
    return f"{_LETTERS[reader.name]}, punctuation and currency signs"
