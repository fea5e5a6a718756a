import numpy as np
import pytest

from netcordon.errors import InputError
from netcordon.ranges import check_range, parse_range


def draw(value, **options):
    return check_range("cpu", value, **options).draw(500, np.random.default_rng(0))


@pytest.mark.parametrize("bounds", [(1, 3), [1, 3], (np.int64(1), np.int32(3))])
def test_whole_bounds_draw_whole_numbers_including_both_ends(bounds):
    assert set(draw(bounds)) == {1, 2, 3}


@pytest.mark.parametrize("bounds", [(1.0, 3.0), (1e-9, 3e-9), (1e20, 3e20), (0, 10**25)])
def test_other_bounds_spread_over_the_range_in_any_unit(bounds):
    values = draw(bounds)
    assert len(set(values)) > 400
    assert bounds[0] <= min(values) < max(values) <= float(bounds[1])


def test_a_fractional_quantity_is_not_whole_even_with_whole_bounds():
    assert len(set(draw((0, 1), fractional=True))) > 400


def test_one_number_is_constant():
    assert set(draw(0.123456789)) == {0.123456789}


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ((5, 1), "put the lower first"),
        ((1, 2, 3), "a number or"),
        (-1, "at least 0"),
        ((0, float("inf")), "finite"),
        ("50..100", "a number"),
    ],
)
def test_bad_ranges_are_refused(value, message):
    with pytest.raises(InputError, match=f"cpu .*{message}"):
        check_range("cpu", value)


def test_parsing_keeps_whole_and_fractional_apart():
    parsed = [parse_range("cpu", text) for text in ("7", "1..5", "1.0..5", "0.5 .. 1e3")]
    assert repr(parsed) == "[7, (1, 5), (1.0, 5), (0.5, 1000.0)]"


@pytest.mark.parametrize("text", ["", "50-100", "1..", "..2", "0...5", "1..2..3", "1,5"])
def test_other_spellings_are_refused_with_the_right_one(text):
    with pytest.raises(InputError, match=r"LOW\.\.HIGH"):
        parse_range("cpu", text)
