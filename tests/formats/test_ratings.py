import pytest

from netcordon import InputError
from netcordon.formats.ratings import read_ratings


@pytest.fixture
def read(tmp_path):
    def read(text, scale=None):
        (tmp_path / "log.csv").write_text(text, newline="")
        return read_ratings(tmp_path / "log.csv", scale)

    return read


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("1,2,10,1700000060\n2,1,-5,1700000000\n", None),
        ("\ufeff# Exported\r\n2;1;-2,5;1700000000000\r\n1;2;5;1700000060000\r\n", None),
        ('"2"\t"1"\t"2"\t1700000000\n1\t2\t5\t1700000060\n1\t1\t5\t1700000060\n', (1, 5)),
        (
            "Date,Rater,Ratee,Score\n2023-11-14T23:14:20+01:00,1,2,1\n2023-11-14 22:13:20,2,1,.25",
            (0, 1),
        ),
        ("1,2,10,1700000060\n2,1,-5,1700000000000\n", None),
        ("# time,target,source,rating\n1700000060,2,1,10\n1700000000,1,2,-5\n", None),
        ("# source,target,rating,time\n1\t2\t10\t1700000060\n2\t1\t-5\t1700000000\n", None),
        ("1;2;10;14.11.2023 22:14:20\n2;1;-5;14.11.2023 22:13:20\n", None),
        ("1,2,10,2023/11/14 22:14:20\n2,1,-5,2023-11-14 22:13:20 UTC\n", None),
        ("1,2,10,20231114221420\n2,1,-5,20231114T221320Z\n", None),
    ],
)
def test_ratings_come_in_time_order_whatever_their_form(read, text, scale):
    assert read(text, scale).ratings == [(2, 1, -0.5, 1_700_000_000), (1, 2, 1, 1_700_000_060)]


def test_days_do_not_pass_for_seconds(read):
    first, second = read("a,b,-1,20250131\na,b,1,20250201\n").ratings
    assert second.time - first.time == 86_400
    assert "spreadsheet's days" in read("a,b,-1,45688.5\n").notes[-1]


def test_a_log_without_times_keeps_its_order_and_says_so(read):
    log = read("b,a,-1\na,b,1\n")
    assert log.ratings == [("b", "a", -1, 0), ("a", "b", 1, 0)]
    assert any("no times" in note for note in log.notes)


@pytest.mark.parametrize(
    ("text", "scale", "message"),
    [
        ("a,b,4,0\nb,a,5,0\n", None, "from 4 to 5.*--scale"),
        ("a,b,4,0\nb,a,6,0\n", (1, 5), "line 2: rating '6' is outside"),
        ("a,b,4,0\nb,a,,0\n", (1, 5), "line 2: rating is empty"),
        ("a,b,4,0\nb,a,4,0,x\n", (1, 5), "line 2: has more cells"),
        ("a,b,4,01/02/2024\n", (1, 5), "line 1: time '01/02/2024' is not a time"),
        ("a,b,4,0\n", (4, 4), "a worst and a best"),
        ("who,whom,stars\na,b,4\n", (1, 5), "no header row names 'source'"),
        ("source,target,rating\n", (1, 5), "has no ratings"),
        ("", None, "empty"),
    ],
)
def test_a_bad_log_is_refused_with_its_line(read, text, scale, message):
    with pytest.raises(InputError, match=message):
        read(text, scale)


def test_a_stray_id_among_numbers_is_reported(read):
    assert "such as '1.0': 1" in read("1,2,-1,0\n2,1.0,1,0\n").notes[0]
