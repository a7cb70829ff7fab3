"""Takes in what is dropped on the Photos page, in the background, and says what became of it."""

import streamlit as st

from scenetext_core.errors import InputError
from scenetext_core.progress import Counting
from scenetext_core.tables import to_csv
from scenetext_core.wording import counted
from scenetext_core.workspace import archive
from scenetext_core.workspace.intake import Intake, Receipt
from scenetext_core.workspace.records import Records
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui import drop, jobs, visit
from scenetext_ui.text import plain

JOB = "adding"
PHOTOS, SAVED_WORKSPACE = "photos", "workspace"
_MOST_ATTEMPTS = 3
_LISTED = 30


def drop_zone() -> None:
    words = "Drop photos, a folder or a ZIP here, with or without label files."
    drop.drop_zone(
        PHOTOS,
        words,
        key="photo-drop",
        files="Choose photos or a ZIP",
        folder="Choose a folder",
        takes_page=True,
    )


def start_if_any_wait() -> None:
    """Call on every page: an upload may end while its visitor is elsewhere, or wait from before a restart."""
    workspace = visit.workspace()

    def add_all(progress: Counting) -> None:
        intake = Intake(workspace, progress, lambda: jobs.UPLOAD_WORK.turn(lambda place: None))
        try:
            while not jobs.is_stopping.is_set() and (id := _next_waiting(workspace)):
                _add(id, intake)
        except jobs.Cancelled:
            intake.receipt.notes.append("You stopped it, so the other files were not added.")
            raise
        finally:
            if not workspace.folder.is_deleted:
                receipts(workspace).put("latest", intake.receipt)

    with workspace.folder.lock:
        if _next_waiting(workspace) and not jobs.is_running(JOB):
            jobs.start(JOB, "Adding photos", add_all, jobs.PHOTO_BY_PHOTO)
        elif jobs.cut_short(JOB):
            jobs.forget(JOB)


def show_outcome() -> None:
    is_running, kept = jobs.is_running(JOB), receipts(visit.workspace())
    jobs.follow(JOB, redraws_page=True)
    if is_running or not (receipt := kept.get("latest")):
        return
    parts = [f"**{counted(receipt.added, 'photo')} added**"]
    parts += [f"{receipt.already_here:,} already here"] * bool(receipt.already_here)
    if receipt.labeled and not receipt.added + receipt.already_here:
        parts = [f"**Labels added to {counted(receipt.labeled, 'photo')}**"]
    elif receipt.labeled:
        parts.append(f"{receipt.labeled:,} with labels")
    parts += [f"**{len(receipt.refused):,} refused**"] * bool(receipt.refused)
    with st.container(border=True, key="receipt", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(", ".join(parts) + ".", width="stretch")
            st.button("Close", "close-receipt", on_click=kept.remove, args=("latest",), type="tertiary")
        if sentences := receipt.refused + receipt.notes:
            with st.container(height=200 if len(sentences) > 7 else "content", border=False):
                st.markdown("\n".join(f"- {plain(sentence[:400])}" for sentence in sentences[:_LISTED]))
        if len(sentences) > _LISTED:
            rows = [{"problem": sentence} for sentence in sentences]
            label = f"Download all {len(rows):,} of these"
            st.download_button(label, lambda: to_csv(rows), "refused.csv", on_click="ignore")


def _next_waiting(workspace: Workspace) -> str | None:
    return next(iter(workspace.uploads.waiting(PHOTOS) | workspace.uploads.waiting(SAVED_WORKSPACE)), None)


def _add(id: str, intake: Intake) -> None:
    workspace, uploads, receipt = intake.workspace, intake.workspace.uploads, intake.receipt
    upload = uploads.records.get(id)
    assert upload
    uploads.change(id, is_over=True, attempts=upload.attempts + 1)
    try:
        with receipt.noting_refusal(upload.name), workspace.unpacking(upload.size):
            if upload.attempts >= _MOST_ATTEMPTS:  # it may be what kills the server
                raise InputError(f"The server stopped each time that it opened {upload.name}.")
            arrived = uploads.arrived(id)
            if len(arrived) < len(upload.sizes):
                receipt.notes.append(
                    f"{upload.refusal or 'The upload was cut short.'} {len(arrived):,} of"
                    f" {counted(len(upload.sizes), 'file')} arrived. Drop them again: none is added twice."
                )
            files = intake.unpacked(arrived)
            if archive.is_saved_workspace(files) or (upload.purpose == SAVED_WORKSPACE and files.files):
                archive.restore(files, intake)
            else:
                intake.add(files)
    finally:
        if not jobs.is_stopping.is_set():
            uploads.remove(id)


def receipts(workspace: Workspace) -> Records[Receipt]:
    return workspace.records("receipt", Receipt)
