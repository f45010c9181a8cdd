"""What a program could import from an earlier release still works from its old path."""

from decimal import Decimal


def test_the_check_of_figures_alone_still_judges():
    from agent.figures.check import judge
    from agent.figures.evidence import Evidence, Fact

    evidence = Evidence([Fact(Decimal("612.30"), "money")])

    assert judge("It is Rs 612.30, or Rs 700.", evidence).unsupported == ["Rs 700"]


def test_an_answer_still_takes_the_standing_figures():
    from agent.answer import Answer

    assert Answer(None, None, None, [], ["Hello."]).text == "Hello."
