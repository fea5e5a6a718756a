import numpy as np
import pytest

from netcordon.errors import InputError
from netcordon.validation import Amount, Count, check_option, index_ids, suggest


def test_suggestions_ignore_case_and_keep_the_id_as_given():
    assert suggest("HAMBURG", ["Berlin", "Hamburg"]) == "; did you mean 'Hamburg'?"
    assert suggest("12", [12]) == "; did you mean 12?"
    assert suggest("Paris", ["Berlin", "Hamburg"]) == ""


def test_a_name_that_only_looks_the_same_is_explained():
    assert "encoded differently" in suggest("ko\u0308ln", ["k\u00f6ln"])


def test_ids_are_indexed_by_their_text():
    assert index_ids([70, "a"], "file", "nodes") == {"70": 0, "a": 1}


def test_options_may_be_numpy_scalars():
    assert check_option("seed", np.int64(3), Count) == 3


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (float("nan"), "a finite number"),
        (-1, "at least 0"),
        (1e31, "at most"),
        ("5", "a number, without quotes"),
        (True, "a number"),
    ],
)
def test_a_bad_amount_is_named_with_what_is_expected(value, expected):
    with pytest.raises(InputError, match=f"rate must be {expected}"):
        check_option("rate", value, Amount)
