import pytest

from netcordon import InputError
from netcordon.formats.yaml_text import MAX_CHARACTERS, parse_yaml


def parse(text):
    return parse_yaml(text, "s.yaml")[0]


@pytest.mark.parametrize(
    "word", ["no", "on", "Yes", "007", "1_000", "12:30", "0x1F", "2024-01-02", "=", ".inf", "4,000"]
)
def test_what_older_yaml_would_convert_stays_text(word):
    assert parse(f"key: {word}") == {"key": word}


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("1e3", 1000.0),
        ("2.5E-1", 0.25),
        (".5", 0.5),
        ("-3", -3),
        ("0", 0),
        ("true", True),
        ("null", None),
        ("", ""),
        ("'7'", "7"),
        ("!!str 7", "7"),
    ],
)
def test_numbers_and_constants_keep_their_meaning(word, value):
    found = parse(f"key: {word}")["key"]
    assert (found, type(found)) == (value, type(value))


def test_a_merged_mapping_may_be_overridden():
    assert parse("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\n'a': 3", "line 3.*'a' is already on line 1"),
        ("a:\n\tb: 1", r"line 2.*plain spaces, not .\\t"),
        ("a:\xa01\nb: 2", r"line 2.*plain spaces, not .\\xa0"),
        ("a: [1, 2\nb: 3", "line 2.*from line 1"),
        ("a: 1\n---\nb: 2", "line 2.*another document"),
        ("a: *missing", "line 1.*undefined alias"),
        ("a: !!python/object:os.system x", "line 1.*tag.*not supported"),
        ("[a]: 1", "line 1.*plain word"),
        ("a: 1\nb: \x07", r"line 2.*\\x07"),
        ('a: "\\UFFFFFFFF"', "line 1: not valid YAML"),
        ("# nothing", "empty"),
        ("a: &a [*a]", "contains itself"),
        pytest.param("- " * 3000, "nested too deeply", id="deep"),
        pytest.param(" " * (MAX_CHARACTERS + 1), "use JSON", id="long"),
    ],
)
def test_faults_are_refused_with_their_line(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize("form", ["[*a{0}, *a{0}]", "{{<<: [*a{0}, *a{0}]}}"])
def test_an_alias_bomb_is_refused_unexpanded(form):
    levels = [f"a{i + 1}: &a{i + 1} {form.format(i)}" for i in range(60)]
    with pytest.raises(InputError, match="aliases expanded"):
        parse("\n".join(["a0: &a0 {x: 1}", *levels]))
