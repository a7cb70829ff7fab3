import pytest

from tests.ui.wire import WireVisitor


@pytest.mark.parametrize(("lesson", "control"), [("location", "radius"), ("codebook-size", "prototypes")])
def test_the_task_is_solved_between_the_ends_of_its_slider(server, lesson, control):
    with WireVisitor(server.url) as visitor:
        assert "Done." not in visitor.open(f"learn?lesson={lesson}").text
        solved = []
        for position in visitor.widget(f"choice.{control}").options:
            visitor.open(f"learn?lesson={lesson}&{control}={position}")
            assert not visitor.errors
            solved.append("Done." in visitor.text)
    assert any(solved) and not solved[0] and not solved[-1]
