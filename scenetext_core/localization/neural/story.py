"""The neural finder's account of a spot: what each network made of it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.accounts import Account, Move, Obstacle, Step, obstacles_among
from scenetext_core.localization.cascade import figures, links, verdicts
from scenetext_core.localization.neural.features import SHAPE_NAMES, shape_features
from scenetext_core.localization.neural.line_score import LINE_NAMES
from scenetext_core.localization.neural.scores import LEAST_OWN_SCORE, LEAST_SCORE, LEAST_SHAPE_SCORE
from scenetext_core.localization.neural.second_opinion import is_doubtful
from scenetext_core.localization.regions.groups import partners, row_of
from scenetext_core.localization.regions.story import Narrator
from scenetext_core.localization.result import holds
from scenetext_core.localization.views import Figure, Pick
from scenetext_core.wording import counted

if TYPE_CHECKING:
    from scenetext_core.localization.neural.result import NeuralLocalization  # noqa: F401


class NeuralNarrator(Narrator["NeuralLocalization"]):
    def region_account(self, region: int) -> Account:
        measurement, filtered = self.result.measurement, super().region_account(region)
        own, score = measurement.scores.own[region], measurement.scores.region[region]
        if not score:
            look, row = measurement.source(region)
            features = shape_features(look.regions)[row]
            worst = measurement.networks.shape.weightiest(features, SHAPE_NAMES, against=True)
            sentence = (
                f"The network on shape gives it {measurement.scores.shape[region]:.3f}, mostly because of "
                f"its {worst}. Only the best regions, of at least {LEAST_SHAPE_SCORE}, are looked at closely."
            )
            steps = filtered.steps[0], Step("Region score", False, sentence)
            return Account("Its shape looks too little like a letter.", steps)
        sway = (
            "leave that at"
            if abs(score - own) < 0.05
            else "raise that to"
            if score > own
            else "lower that to"
        )
        sentence = f"By its own look the network scores it {own:.2f}, and its neighbors {sway} {score:.2f}."
        if own < LEAST_OWN_SCORE:
            sentence = f"By its own look the network scores it {own:.3f}, too low to ask its neighbors."
        step = Step("Region score", self.result.settings.passes("region_score", score), sentence)
        return Account(filtered.headline, (filtered.steps[0], step, *filtered.steps[1:]))

    def missed_neighbor(self, region: int) -> int | None:
        others, label = partners(self.result.tracing.linking.graph.pairs, region), self.result.groups.label
        others = others[label[others] != label[region]]
        return links.likeliest(self.result.settings, others, self._pair_values(links.paired(region, others)))

    def link_obstacles(self, region: int, other: int) -> list[Obstacle]:
        result = self.result
        by_table = links.link_obstacles(
            result.regions, result.tracing.linking.graph, result.settings, region, other
        )
        return obstacles_among(result.settings, {"link_score": self._link_score(region, other)}) + by_table

    def link_step(self, region: int, other: int, which: str) -> Step:
        if self.is_linked(region, other):
            sentence = f"These two are linked, with a score of {self._link_score(region, other):.2f}."
            return Step("Links", True, sentence, ("link_score",))
        if row_of(self.result.tracing.linking.graph.links, region, other) is None:
            return Step.failing(
                "Links", f"It is not linked to {which} neighbor.", self.link_obstacles(region, other)
            )
        why = "the other pairs across it voted against, or no arc fits both sides"
        return Step("Voting", False, f"Its link to {which} neighbor was cut: {why}.", ("link_score",))

    def group_account(self, group: int) -> Account:
        result, settings = self.result, self.result.settings
        if group not in result.tracing.line_features:
            sentence = "Its group's regions score too little in all, or it lies under a better line."
            step = Step("Tracing", False, sentence, ("region_score",))
            return Account("Its group was not traced as a line of its own.", (step,))
        score = float(result.confidences(np.array([group]))[0])
        failed = obstacles_among(settings, {"strong_line_score": score})
        network, features = result.measurement.networks.line_score, result.tracing.line_features[group]
        first = result.tracing.first_scores[group]
        is_low = not settings.passes("strong_line_score", first)
        most = network.weightiest(features, LINE_NAMES, against=is_low)
        sentence = (
            f"The line scores {first:.2f}. What weighs most {'against' if is_low else 'for'} it is {most}."
        )
        if is_doubtful(first):
            sentence += f" A second network, which looks for letters in it, makes that {score:.2f}."
        steps = (
            Step(
                "Tracing",
                True,
                f"It was traced as a line of {counted(result.groups.sizes[group], 'region')}.",
            ),
            Step("Line score", not failed, sentence, ("strong_line_score",)),
        )
        if settings.has_weak_groups and settings.passes("weak_line_score", score):
            verdict = verdicts.account(result.cascade, group)
            return Account(verdict.headline, (*steps, *verdict.steps))
        numbers = f"{score:.2f}, and the least is {settings.strong_line_score:g}"
        return Account(
            failed[0].sentence if failed else f"Its line looks like text to the network: {numbers}.", steps
        )

    def figures(self, region: int, neighbor: int | None) -> Iterator[Figure]:
        result, group = self.result, int(self.result.groups.label[region])
        if neighbor is not None:
            values = self._pair_values(np.array([[region, neighbor]]))
            limited = {name: column for name, column in values.items() if result.settings.has_any(name)}
            yield figures.link_figure(result, region, neighbor, limited)
        if result.settings.has_weak_groups and group in result.tracing.line_features:
            yield figures.group_figure(result, result.cascade, group)

    def ways_to_pass(self, pick: Pick, group: int | None) -> Iterator[list[Move]]:
        result = self.result
        fewer = max(round(result.settings.region_score / 3, 2), LEAST_SCORE)
        yield [Move("region_score", fewer, "to let doubtful regions complete a line through this spot")]
        spot = np.array([pick.x, pick.y]) / result.scale
        for line, outline in result.outlines.items():
            if line == group or holds(outline.polygon, *spot):
                yield from verdicts.ways_to_pass(result.cascade, line)

    def _link_score(self, region: int, other: int) -> float:
        return float(self.result.measurement.scores.of_pairs(np.array([[region, other]]))[0])

    def _pair_values(self, pairs: Array) -> dict[str, Array]:
        scores = self.result.measurement.scores.of_pairs(pairs)
        return {"link_score": scores} | links.pair_values(self.result.regions, pairs)
