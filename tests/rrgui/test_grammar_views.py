"""Stepping through the learners of sentences, in the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rrgui.views.decision import typeset

TREES = "(S (NP (D the) (N dog)) (VP (V saw) (NP (D a) (N cat))))\n(S (NP (D a) (N cat)) (VP (V ran)))\n" * 3


def test_powers_are_typeset_and_other_text_stays_text():
    assert typeset("(1 − B^count) × D^|M|") == "(1 − B<sup>count</sup>) × D<sup>|M|</sup>"
    assert typeset("0.5^(4 × 0.2) < 2^1.5") == "0.5<sup>4 × 0.2</sup> &lt; 2<sup>1.5</sup>"


def test_categories_grow_and_a_typed_sentence_follows_the_cursor(ui):
    step = ui.window.step
    ui.open("chunking-simple", "step")
    ui.session.edit(participants=2, models=[{"name": "chunker", "categories": "substitution", "trials": 600}])
    ui.settle()
    assert not step.sentence.hasFocus()  # Space must still play
    step.memory.setCurrentWidget(step.hierarchy)
    assert step.hierarchy.figure.panels[0].title.startswith("3 categories")
    step.transport.go(int(step.trace.landmarks["merge"][0]))
    ui.settle()
    assert step.hierarchy.figure.panels[0].title.startswith("2 categories")
    assert len(step.strip.frame.grouping.colours) == 2
    step.memory.setCurrentIndex(0)
    step.sentence.setFocus()
    QTest.keyClicks(step.sentence, "noun2 verb noun1")
    QTest.keyClick(step.sentence, Qt.Key.Key_Return)
    for at, verdict in (step.trace.steps, "Accepted"), (0, "Rejected"):
        step.transport.go(at)
        ui.settle()
        assert step.decision.frame.outcome.startswith(verdict) and step.parse.isVisible()
    assert not step.transport.playing
    step.sentence.clear()
    ui.settle()
    assert step.tree.isVisible() and not step.parse.isVisible()


@pytest.mark.parametrize("model", ["cbl", "udop"])
def test_a_parse_is_drawn_beside_the_true_tree(ui, model):
    step = ui.window.step
    ui.open("chunking-simple", "step")
    ui.session.edit(stream={"text": TREES}, models=[{"name": model}])
    ui.settle()
    step.transport.go(step.trace.steps)
    ui.settle()
    own, true = step.parse.drawings
    assert list(own.words) == list(true.words) == ["a", "cat", "ran"] and (0, 2) in true.phrases
    assert not step.parse.grab().isNull() and len(step.showing().figures["tree"].make().panels) == 2
