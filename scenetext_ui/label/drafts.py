"""What a photo's labels start from."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from hashlib import sha256

import streamlit as st

from scenetext_core.datasets.origins import Origin
from scenetext_core.errors import InputError
from scenetext_core.images import Picture
from scenetext_core.localization.method import LocalizationSettings
from scenetext_core.localization.pipeline import localize
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS, preset_of
from scenetext_core.reading.pipeline import read
from scenetext_core.reading.readers import Reader
from scenetext_core.workspace.labels import PhotoLabels
from scenetext_core.workspace.photos import Photo
from scenetext_ui import finding, jobs, link, pictures, visit
from scenetext_ui.label.editor import RESTARTS
from scenetext_ui.read.choice import reader_choice

_UNITS = {"lines": "Each line", "words": "Each word"}


@dataclass(frozen=True)
class Start:
    """With no `settings`, a photo starts without boxes. With no `reader`, they start without texts."""

    settings: LocalizationSettings | None
    reader: Reader | None
    are_lines: bool

    @property
    def key(self) -> str:
        facts = self.settings and dict(self.settings), self.reader and self.reader.name, self.are_lines
        return sha256(repr(facts).encode()).hexdigest()[:12]

    def draft(self, picture: Picture) -> PhotoLabels:
        if not self.settings:
            return PhotoLabels.draft([], Origin(), self.key)
        lines = localize(picture, self.settings).lines
        lines = read(picture, self.reader, lines=lines).lines if self.reader else lines
        found = lines if self.are_lines else [word for line in lines for word in line.words or [line]]
        origin = Origin(self.settings.preset, self.reader.name if self.reader else "", self.are_lines)
        return PhotoLabels.draft(found, origin, self.key)


def start_choice(photo: Photo) -> Start:
    """Draws the controls, and the button that starts `photo` again."""
    yours = finding.current_settings()
    finders = {"neural": "The neural finder"}
    if yours != PRESETS[DEFAULT_PRESET]:
        finders["yours"] = f"Find text's settings ({preset_of(yours).title})"
    finder = link.choice("Boxes are found by", finders | {"none": "Nothing"}, "boxes_by", wrap=True)
    are_lines = finder == "none" or link.choice("A box goes round", _UNITS, "box_unit") == "lines"
    is_read = link.choice("Texts are", {"read": "Read for me", "typed": "Typed by me"}, "texts") == "read"
    settings = {"neural": PRESETS[DEFAULT_PRESET], "yours": yours}.get(finder)
    start = Start(settings, reader_choice() if is_read else None, are_lines)
    st.caption("These choices apply to the photos that you have not yet changed or checked.")
    st.button(
        "Discard this photo's labels, and start again",
        icon=":material/restart_alt:",
        on_click=_discard,
        args=(photo,),
        help="This cannot be undone.",
    )
    return start


def labels_of(photo: Photo, start: Start) -> PhotoLabels:
    """Those that are stored, or else a draft, which is stored so that every tab edits the same boxes."""
    return _drafted(photo, start, True)


def prepare(photo: Photo, start: Start) -> None:
    """Draft the photo that comes next, while the visitor works on this one."""
    with suppress(InputError):  # it is told if they get there
        _drafted(photo, start, False)


def _drafted(photo: Photo, start: Start, is_shown: bool) -> PhotoLabels:
    # A tab replaces a draft only once, or two tabs with different choices would take turns at it.
    workspace, seen = visit.workspace(), st.session_state.setdefault("label.drafted", {})

    def serves(labels: PhotoLabels) -> bool:
        return not labels.is_draft or start.key in (labels.start, seen.get(photo.id))

    doing = f"Finding and reading the text of {'this' if is_shown else 'the next'} photo"
    with _alone_on(photo, doing):
        if not ((labels := workspace.labels.get(photo.id)) and serves(labels)):
            picture = pictures.picture_of(photo) if is_shown else None
            with jobs.turn(doing):
                draft = start.draft(picture or workspace.photos.picture(photo))
                labels = workspace.labels.update(photo.id, lambda now: now if now and serves(now) else draft)
    seen[photo.id] = start.key
    assert labels
    return labels


@contextmanager
def _alone_on(photo: Photo, doing: str) -> Iterator[None]:
    """A run that was cut short may still be drafting this photo, and is then waited for."""
    lock = visit.workspace().held(f"drafting {photo.id}", threading.Lock)
    with ExitStack() as holding:
        with st.spinner(f"{doing}…") if lock.locked() else nullcontext():
            holding.enter_context(lock)
        yield


def _discard(photo: Photo) -> None:
    visit.workspace().labels.remove(photo.id)
    st.session_state[RESTARTS] = st.session_state.get(RESTARTS, 0) + 1
    st.session_state["start-open"] = False
