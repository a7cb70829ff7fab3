"""The course of a spot's story, which is the same for every method that links regions into groups."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

from scenetext_core.localization.accounts import (
    Account,
    Move,
    Obstacle,
    Step,
    Story,
    moves_past,
    obstacles_among,
)
from scenetext_core.localization.regions.groups import partners, row_of
from scenetext_core.localization.regions.planes import PLANE_NAMES
from scenetext_core.localization.regions.result import RegionLocalization
from scenetext_core.localization.regions.views import region_figure, subject_shapes
from scenetext_core.localization.views import Figure, Pick
from scenetext_core.wording import counted

_FAINTER = "to let fainter and more blurred shapes form regions"


@dataclass(frozen=True)
class Narrator[R: RegionLocalization](ABC):
    """Tells of a region, its links and its group. A method supplies the parts that are its own."""

    result: R

    @abstractmethod
    def missed_neighbor(self, region: int) -> int | None:
        """The region of another group that this one came closest to staying linked to."""

    @abstractmethod
    def link_obstacles(self, region: int, other: int) -> list[Obstacle]: ...

    @abstractmethod
    def link_step(self, region: int, other: int, which: str) -> Step:
        """`which` names the neighbor in the sentence."""

    @abstractmethod
    def group_account(self, group: int) -> Account: ...

    @abstractmethod
    def figures(self, region: int, neighbor: int | None) -> Iterator[Figure]: ...

    @abstractmethod
    def ways_to_pass(self, pick: Pick, group: int | None) -> Iterator[list[Move]]:
        """Moves that might make text of the spot's group, if it has one."""

    def region_account(self, region: int) -> Account:
        """As far as the filter. It has a headline only if the region was dropped."""
        result, regions = self.result, self.result.regions
        tone = "light" if regions.is_light[region] else "dark"
        kind = f"{PLANE_NAMES[regions.plane[region]]} color" if regions.plane[region] else tone
        first, (look, row) = result.measurement.looks[0], result.measurement.source(region)
        size = f"{look.regions.area[row]:,.0f} pixels, with strokes {look.regions.stroke[row]:.1f} wide"
        sentence = f"This is a {kind} region of {size}."
        if look is not first:
            sentence += (
                f" Small text seemed likely here, so it was seen {first.step / look.step:.2g} times as close."
            )
        steps, headline = [Step("Region", True, sentence)], ""
        if result.selection.dropped_by[region] == "polarity":
            headline = f"It is {tone}, and only {result.settings.polarity} text is looked for."
            steps.append(Step("Region", False, f"It was dropped for being {tone}.", ("polarity",)))
        if failed := self._region_obstacles(region):
            headline = headline or failed[0].sentence
            steps.append(Step.failing("Region", "The filter dropped it.", failed))
        return Account(headline, tuple(steps))

    def story(self, pick: Pick) -> Story:
        result = self.result
        if (region := result.region_meant(pick)) is None:
            levels = f"keeps its size over {result.settings.mser_delta} gray levels"
            sentence = f"A region is a patch, darker or lighter than all round it, that {levels}."
            step = Step("Region", False, sentence, ("mser_delta",))
            return Story(pick, None, "Nothing here stands out clearly enough to form a region.", (step,))
        is_in_outline = result.line_at(pick.x, pick.y) is not None
        line = result.line_holding(region) if is_in_outline or pick.region is not None else None
        opening = self.region_account(region)
        story = Story(
            replace(pick, region=region),
            line,
            opening.headline,
            opening.steps,
            subject_shapes(result, region),
            lambda: [region_figure(result, region)],
        )
        if result.groups.label[region] >= 0:
            story = self._with_group(story, region)
        if line is None and result.line_holding(region) is not None:
            step = Step("Outline", False, "The outline does not reach this far.", ("margin",))
            headline = "Its group is text, but the line's outline ends short of this spot."
            return replace(story, headline=headline, steps=(*story.steps, step))
        if line is None and is_in_outline:
            step = Step("Outline", True, "It lies inside the outline of a line that other regions make up.")
            return replace(story, steps=(*story.steps, step))
        return story

    def ways_to_keep(self, pick: Pick) -> Iterator[list[Move]]:
        result, settings, region = self.result, self.result.settings, self.result.region_meant(pick)
        group = None if region is None or (label := result.groups.label[region]) < 0 else int(label)
        yield from self.ways_to_pass(pick, group)
        if settings.color_planes == "off":
            yield [
                Move("color_planes", "on", "to look for shapes that differ from their ground only in color")
            ]
        yield [
            Move("mser_delta", 2, _FAINTER),
            Move("mser_variation", max(settings.mser_variation, 1.2), _FAINTER),
        ]
        yield [Move("working_side", 2048, "to look more closely, for small print")]
        yield [Move("working_side", 512, "to look from farther off, where large letters hold together")]
        if region is None:
            return
        if group is None:
            is_other_tone = result.selection.dropped_by[region] == "polarity"
            both = [Move("polarity", "both", f"only {settings.polarity} text is looked for")] * int(
                is_other_tone
            )
            yield moves_past(self._region_obstacles(region)) + both
            return
        if (neighbor := self.missed_neighbor(region)) is not None:
            yield moves_past(self.link_obstacles(region, neighbor))
        if result.is_text[group]:
            wider = min(round(settings.margin + 0.1, 2), settings.described()["margin"].high)
            yield [Move("margin", wider, "the outline ends short of the text")]

    def is_linked(self, region: int, other: int) -> bool:
        return row_of(self.result.groups.links, region, other) is not None

    def _with_group(self, story: Story, region: int) -> Story:
        linked, neighbor = partners(self.result.groups.links, region), story.pick.neighbor
        steps = [Step("Links", bool(len(linked)), f"It links to {counted(len(linked), 'neighbor')}.")]
        verdict = self.group_account(int(self.result.groups.label[region]))
        headline = verdict.headline
        if neighbor is not None:
            steps.append(self.link_step(region, neighbor, "this"))
            headline = steps[-1].sentence
        elif len(linked) < 2 - story.is_text and (neighbor := self.missed_neighbor(region)) is not None:
            steps.append(self.link_step(region, neighbor, "the likeliest other"))
        elif len(linked):
            neighbor = int(linked[0])
        return replace(
            story,
            pick=replace(story.pick, neighbor=neighbor),
            headline=headline,
            steps=(*story.steps, *steps, *verdict.steps),
            figures=lambda: [*story.figures(), *self.figures(region, neighbor)],
        )

    def _region_obstacles(self, region: int) -> list[Obstacle]:
        values = {name: column[region] for name, column in self.result.selection.values.items()}
        return obstacles_among(self.result.settings, values)
