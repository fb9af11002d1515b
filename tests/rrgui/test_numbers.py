"""Typed numbers, in which a comma may part thousands, decimals or values."""

import pytest

from core.errors import InputError
from rrgui.panels.numbers import typed_number, typed_numbers


@pytest.mark.parametrize(
    ("text", "whole", "limits", "value"),
    [
        *((text, True, None, 1000) for text in ("1,000", "1.000", "1 000", "1’000", "1_000")),
        ("1,000", False, (0, 5000), 1000),
        ("1,000", False, (0, 1), 1),
        ("1.000", False, None, 1),
        ("1,500", False, (0, 10), 1.5),
        ("0,125", False, None, 0.125),
        ("−0,5", False, None, -0.5),
        ("1,000.5", False, None, 1000.5),
        ("1.000,5", False, None, 1000.5),
        ("1,5", True, None, "1,5"),
    ],
)
def test_a_number(text, whole, limits, value):
    assert typed_number(text, whole, limits) == value


@pytest.mark.parametrize(
    ("text", "whole", "values"),
    [
        *(
            (text, True, [600, 1200, 2400])
            for text in (
                "600, 1,200, 2,400",
                "600,1200,2400",
                "600 1,200 2,400",
                "600; 1.200; 2.400",
                "600, 1 200, 2 400",
            )
        ),
        ("1,2,3,4,6,8,12,24", True, list(map(int, ["1", "2", "3", "4", "6", "8", "12", "24"]))),
        ("100,200,300", True, [100, 200, 300]),
        ("45 45 100 100", True, [45, 45, 100, 100]),
        ("10,000", True, [10_000]),
        ("100,000, 1,000,000", True, [100_000, 1_000_000]),
        ("1 000 2 000", True, [1000, 2000]),
        ("0,25; 0,5", False, [0.25, 0.5]),
        ("0,25, 0,5", False, [0.25, 0.5]),
        ("0.25,0.5,1", False, [0.25, 0.5, 1]),
    ],
)
def test_a_list(text, whole, values):
    assert typed_numbers(text, whole) == values


@pytest.mark.parametrize(
    ("text", "whole"),
    [("600,1,200,2,400", True), ("500,1,000", True), ("1,200", True), ("0,1,0,2", False), ("1,500; 2", False)],
)
def test_a_comma_with_two_meanings_is_refused(text, whole):
    with pytest.raises(InputError, match="may"):
        typed_numbers(text, whole)
