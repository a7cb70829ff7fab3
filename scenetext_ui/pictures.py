"""The picture that every page shows: a sample, or one of the visitor's photos."""

from functools import cache, partial

import streamlit as st

from scenetext_core.datasets.files import DataFile
from scenetext_core.datasets.samples import Sample, samples
from scenetext_core.geometry import Array
from scenetext_core.images import Picture, load_picture
from scenetext_core.workspace.photos import MAX_PHOTO_BYTES, Photo, photo_id
from scenetext_ui import jobs, link, visit
from scenetext_ui.text import plain, reporting_bad_input

MAX_UPLOAD_MB = MAX_PHOTO_BYTES >> 20
_OWN = "upload"


def picture_source() -> Picture:
    """Draw the row of ways to choose a picture, and return the current one."""
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="source")
    problems = st.container()
    with problems, reporting_bad_input():
        _open_upload()
    sample = current_sample()
    with row:  # before the picture is opened, so that there is a way on from one that cannot be
        _gallery()
        upload_button("Upload a picture", "picture", MAX_UPLOAD_MB)
        _camera()
        photo_stepper()
        about = st.empty()
    picture = current_picture()
    if sample:
        about.caption(f"**{plain(sample.title)}.** {plain(sample.caption)}")
    else:
        page, size = (
            f", page {picture.page}" * bool(picture.page),
            f"{picture.width:,} × {picture.height:,} px",
        )
        about.caption(
            f"**{plain(picture.name[-80:])}**{page}, {size}. It is among your Photos, and no link carries it."
        )
    if sample and link.get("sample") == _OWN:
        problems.info(
            "This link was made with an uploaded picture, which cannot travel and is not among your photos. "
            "Here are its settings on a sample; upload the same picture to see the same screen."
        )
    return picture


def photo_stepper() -> None:
    """Back, on, and a list to jump by. It draws nothing unless there is another photo to go to."""
    photos, current = visit.workspace().photos.all(), current_photo()
    if len(photos) <= bool(current):
        return
    place = [photo.id for photo in photos].index(current.id) if current else None
    with st.container(horizontal=True, gap="xxsmall", width="content", wrap=False, key="stepper"):
        if place is not None:
            st.button(
                "Previous photo", "previous-photo", on_click=step, args=(-1,), icon=":material/chevron_left:"
            )
        title = "Your photos" if place is None else f"{place + 1:,} of {len(photos):,}"
        menu = st.popover(title, key="photos-open", on_change="rerun")
        if place is not None:
            st.button("Next photo", "next-photo", on_click=step, args=(1,), icon=":material/chevron_right:")
    if menu.open:
        titles = {photo.id: photo.title[-80:] for photo in photos}
        menu.selectbox(
            "Go to a photo",
            list(titles),
            None,
            titles.__getitem__,
            "photo-list",
            on_change=lambda: show_photo(st.session_state["photo-list"]),
            placeholder="Choose, or type part of its name",
            width=340,
        )


def step(by: int) -> None:
    """Go `by` photos on, and round from the last to the first."""
    if ids := [photo.id for photo in visit.workspace().photos.all()]:
        current = current_photo()
        show_photo(ids[(ids.index(current.id) + by) % len(ids) if current else 0])


def upload_button(label: str, name: str, max_mb: int, types: list[str] | None = None) -> None:
    """A compact uploader, whose file `visit.take_upload(name)` gives on the next run."""
    with st.container(key=f"compact-{name}", width="content"):
        st.file_uploader(
            label, types, key=visit.upload_key(name), max_upload_size=max_mb, label_visibility="collapsed"
        )


def current_picture() -> Picture:
    return picture_of(photo) if (photo := current_photo()) else sample_picture(_linked_sample())


def current_photo() -> Photo | None:
    """The photo on show, if it is one of the visitor's. A link that names none means the latest."""
    if link.get("sample") != _OWN:
        return None
    photos = visit.workspace().photos
    return photos.get(named) if (named := link.get("photo")) else next(reversed(photos.all()), None)


def current_sample() -> Sample | None:
    """The sample on show, or `None` while the picture is the visitor's own."""
    return None if current_photo() else _linked_sample()


def _linked_sample() -> Sample:
    return next((sample for sample in samples() if sample.name == link.get("sample")), samples()[0])


def picture_of(photo: Photo) -> Picture:
    """Opened in its turn, and remembered for as long as this tab shows it."""

    def opened() -> Picture:
        with jobs.turn("Opening the picture", jobs.UPLOAD_WORK):
            return visit.workspace().photos.picture(photo)

    return visit.kept("photo", photo, opened)


def show_photo(id: str | None) -> None:
    """Make the photo with this id the one that every page shows."""
    if id and (link.get("sample"), link.get("photo", id)) != (_OWN, id):
        _show(_OWN)  # else this is the picture that a link was made with, and its spot still holds
    if id:
        link.put("photo", id)
    st.session_state["photos-open"] = False


def show_samples() -> None:
    _show(samples()[0].name)


def use_picture(picture: Picture, file: DataFile | None = None) -> None:
    """Have every page show a sample or one of the visitor's photos. Any other is added from its `file`."""
    photos = visit.workspace().photos
    sample = next((sample for sample in samples() if sample.path.name == picture.name), None)
    if sample and sample_picture(sample).digest == picture.digest and not photos.get(photo_id(picture)):
        _show(sample.name)
    else:
        if file and not photos.get(photo_id(picture)):
            photos.add(file.name, file.read())
        show_photo(photo_id(picture))


@cache
def sample_picture(sample: Sample) -> Picture:
    return load_picture(sample.path, sample.path.name)


def _open_upload() -> None:
    if upload := visit.take_upload("picture") or visit.take_upload("camera"):
        # Held in the session until it is open, as a touched control ends this run while it waits its turn.
        st.session_state.update({"picture.waiting": upload, "camera-open": False})
    if waiting := st.session_state.get("picture.waiting"):
        name, content = waiting
        turn = partial(jobs.turn, "Opening the picture", jobs.UPLOAD_WORK)
        try:
            photos = visit.workspace().photos.add(name, content, turn=turn, on_open=_remember_first)
        except Exception:
            del st.session_state["picture.waiting"]
            raise
        show_photo(photos[0].id)
        del st.session_state["picture.waiting"]


def _remember_first(photo: Photo, picture: Picture) -> None:
    if photo.page in (None, 1):
        visit.kept("photo", photo, lambda: picture)


def _show(name: str) -> None:
    link.put("sample", name)
    link.put("photo", None)
    link.put("spot", None)
    link.put("pick", None)
    st.session_state["gallery-open"] = False


def _gallery() -> None:
    gallery = st.popover("Samples", icon=":material/photo_library:", key="gallery-open", on_change="rerun")
    if gallery.open:
        with gallery, st.container(horizontal=True, width=680, key="gallery"):
            for sample in samples():
                with st.container(width=150, gap=None, key=f"tile-{sample.name}"):
                    st.image(_thumbnail(sample), alt="", output_format="JPEG")
                    title = plain(sample.title)
                    st.button(title, on_click=_show, args=(sample.name,), type="tertiary", width="stretch")


@cache
def _thumbnail(sample: Sample) -> Array:
    return load_picture(sample.path).pixels(300)


def _camera() -> None:
    camera = st.popover("Camera", icon=":material/photo_camera:", key="camera-open", on_change="rerun")
    if camera.open:
        camera.camera_input("Take a picture", key=visit.upload_key("camera"), resolution="1080p", width=420)
        camera.caption(
            "Browsers allow this on HTTPS and localhost only. On a phone, Upload offers the camera too."
        )
