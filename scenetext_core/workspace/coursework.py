"""What a student's report is made from: the lessons done, the stories asked for, and their own words."""

from collections.abc import Collection
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from scenetext_core.localization.accounts import Step
from scenetext_core.workspace.records import Records
from scenetext_core.workspace.workspace import Workspace

MOST_STORIES = 30  # of one picture; the oldest goes first
LONGEST_NOTES = 20_000


class AskedStory(BaseModel):
    """A story as it was told. `method` names the settings of that moment, and `close_up` is a JPEG."""

    model_config = ConfigDict(frozen=True)

    id: str = Field(pattern="^[0-9a-f]{1,64}$")
    asked: int
    picture: str
    spot: tuple[int, int]
    method: str
    title: str
    headline: str
    steps: tuple[Step, ...]
    close_up: Annotated[str, Field(pattern="^[A-Za-z0-9+/=]*$")]


class Coursework:
    """`lessons` has, for each that is done, the sentence that said so. `words` has "name" and "notes"."""

    def __init__(self, workspace: Workspace) -> None:
        self.lessons, self.words = workspace.records("lesson", str), workspace.records("words", str)
        # Filed under their picture's id, so that they go when a photo is removed.
        self._stories: Records[tuple[AskedStory, ...]] = workspace.records("stories", tuple[AskedStory, ...])

    def stories(self) -> list[AskedStory]:
        """In the order of asking."""
        return sorted((it for some in self._stories.all().values() for it in some), key=lambda it: it.asked)

    def has_story(self, picture_id: str, id: str) -> bool:
        return any(story.id == id for story in self._stories.get(picture_id) or ())

    def add_story(self, picture_id: str, story: AskedStory) -> None:
        def added(stories: tuple[AskedStory, ...] | None) -> tuple[AskedStory, ...]:
            return (*(other for other in stories or () if other.id != story.id), story)[-MOST_STORIES:]

        self._stories.update(picture_id, added)

    def remove_stories(self, *ids: str) -> None:
        for picture_id, stories in self._stories.all().items():
            if any(story.id in ids for story in stories):
                self._stories.update(
                    picture_id, lambda now: tuple(it for it in now or () if it.id not in ids) or None
                )

    def write_notes(self, text: str, known: Collection[str]) -> None:
        """`known` are the versions that the writer has seen. Any other is another tab's, and is kept too."""

        def written(stored: str | None) -> str:
            if not stored or stored in known:
                return text[: 2 * LONGEST_NOTES]
            theirs = stored.splitlines()
            mine = [line for line in text.splitlines() if line not in theirs]
            return "\n".join(theirs + mine)[: 2 * LONGEST_NOTES]

        self.words.update("notes", written)
