import pytest

from tests.ui.wire import WireVisitor

CONTROLS = {
    "stability": "level",
    "neighbors": "neighbors",
    "lines": "tolerance",
    "bricks": "fullness",
    "thresholds": "count",
}


@pytest.mark.parametrize(("lesson", "control"), CONTROLS.items())
def test_a_task_starts_undone_and_only_some_positions_solve_it(server, lesson, control):
    with WireVisitor(server.url) as visitor:
        assert "Done." not in visitor.open(f"learn?lesson={lesson}").text
        positions = list(visitor.widget(f"choice.{control}").options)
        solved = []
        for position in positions[:: 1 + len(positions) // 25]:
            visitor.open(f"learn?lesson={lesson}&{control}={position}")
            assert not visitor.errors
            solved.append("Done." in visitor.text)
    assert any(solved) and not solved[0]


def test_two_links_hold_english_together_but_not_chinese(server):
    with WireVisitor(server.url) as visitor:
        assert "English needs 2, Chinese needs 3" in visitor.open("learn?lesson=neighbors&neighbors=3").text


def test_a_learner_solves_a_task_and_goes_on(visit):
    visitor = visit("learn")
    visitor.slide("choice-level", 0.55)
    assert "Done." in visitor.text
    visitor.click("Next: How many links?")
    assert "lesson=neighbors" in visitor.page.url and "Done." not in visitor.text
