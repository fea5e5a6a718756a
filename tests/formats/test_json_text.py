import pytest

from netcordon.errors import InputError
from netcordon.formats.json_text import parse_json, parse_json_lines, read_items


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1,\n"b" 2}', "file, line 3, column 5: not valid JSON"),
        ('{"cpu": 1, "cpu": 2}', "'cpu' is given twice"),
        ("[" * 100_000, "nested too deeply"),
        ("\n", "the file is empty"),
    ],
    ids=["syntax", "repeated key", "depth", "empty"],
)
def test_broken_json_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        parse_json(text, "file")


def test_lines_end_only_at_newlines_and_blank_ones_still_count():
    lines = parse_json_lines('"a\u2028b"\r\n\r\n2', "file")
    assert list(lines) == [("line 1", "a\u2028b"), ("line 3", 2)]


def test_a_broken_line_is_numbered():
    with pytest.raises(InputError, match=r"file, line 2, column 7: .* one whole object"):
        list(parse_json_lines('{}\n{"id":\n', "file"))


@pytest.mark.parametrize("source", [None, 3, {"id": 1}])
def test_items_come_from_a_path_or_a_list(source):
    with pytest.raises(InputError, match="requests must be a path or a list"):
        read_items(source, "requests")
