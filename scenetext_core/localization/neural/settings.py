"""The least scores that the neural finder accepts. Table I's limits can be set on top of them."""

from typing import Self

from scenetext_core.localization.cascade.settings import CASCADE, GRAPH, GroupTest, TableSettings
from scenetext_core.localization.method import Changes
from scenetext_core.localization.regions.settings import REGIONS, region_cap, working_side
from scenetext_core.settings import Setting, number

LINE_TEST = GroupTest("LS", "line score", ("strong_line_score",), ("weak_line_score",))
_SCORE = (0.01, 1, 0.01)
_UNLIKE_A_LINE = "its line looks too little like text to the network"


# fmt: off
class NeuralSettings(TableSettings):
    working_side: int | None = working_side(unset="Let the picture choose its size")  # type: ignore[assignment]
    region_cap: int = region_cap(is_open_ended=True)
    region_score: float = number(
        REGIONS, "Region score", "Least probability that a region is part of text. Lower it to keep more.",
        _SCORE, bound="least", failure="it looks too little like a letter to the network")
    link_score: float = number(
        GRAPH, "Link score", "Least probability that two neighbors are in one line. Lower it to link more.",
        _SCORE, bound="least", failure="the network doubts that they are in one line")
    strong_line_score: float = number(
        CASCADE, "Line score", "Least probability that a traced line is text. Lower it to keep more.",
        _SCORE, symbol="LS", bound="least", failure=_UNLIKE_A_LINE)
    weak_line_score: float | None = number(
        CASCADE, "Line score, weak", "A line that scores this much can be rescued by a better one nearby, as "
        "Table I's weak groups are.", _SCORE, None, symbol="LS", bound="least", failure=_UNLIKE_A_LINE)
    # fmt: on

    @property
    def tests(self) -> tuple[GroupTest, ...]:
        return LINE_TEST, *super().tests

    @property
    def has_weak_groups(self) -> bool:
        return super().has_weak_groups or self.limit("weak_line_score") < self.strong_line_score

    def limit(self, name: str) -> float:
        if name == "weak_line_score" and self.weak_line_score is None:
            return self.strong_line_score
        return super().limit(name)

    def in_use(self) -> dict[str, Setting]:
        in_use = super().in_use()
        return in_use if self.has_weak_groups else {k: v for k, v in in_use.items() if k != "weak_line_score"}

    def ablations(self) -> dict[str, Self]:
        with_tests = {"With Table I's tests as printed": self.changed(self.as_printed(CASCADE))}
        return super().ablations() | with_tests

    def _more_eager(self, steps: int) -> Changes:
        return self._lower_odds(steps, "strong_line_score", "region_score")
