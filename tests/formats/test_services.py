import pytest

from netcordon import InputError, Service, Step, read_services, video_service
from netcordon.formats.services import write_services

YAML = """\
services:
  - name: no
    max_latency: 1e3
    clients: 10.0.0.0/8
    steps:
      - type: 007
        work: 1
"""


def read(tmp_path, text):
    (path := tmp_path / "s.yaml").write_text(text)
    return read_services(path)


@pytest.mark.parametrize("name", ["s.json", "s.yaml", "s.YML", "no-suffix"])
def test_every_form_gives_the_same_services(tmp_path, name):
    write_services([video_service()], tmp_path / name)
    catalog = read_services(tmp_path / name)
    assert len(catalog.digest) == 64
    for source in ([video_service()], {"services": [video_service()]}, catalog.services, catalog):
        assert read_services(source).services == catalog.services


def test_yaml_is_read_as_it_was_meant(tmp_path):
    assert read(tmp_path, YAML).services == (
        Service("no", (Step("007", work=1),), max_latency=1000, clients=("10.0.0.0/8",)),
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1e3", "1_000", "line 3: .*max_latency must be a number.*'1_000'"),
        ("work: 1", "work: -1", r"line 7: .*steps\[0\]: work must be at least 0"),
        ("work: 1", "wrok: 1", "line 7: .*did you mean 'work'"),
        ("work: 1", "port: 80", r"line 2: service 'no': steps\[0\]: work is missing"),
        ("work: 1", "port: 080", "line 7: .*port must be a whole number"),
        ("10.0.0.0/8", "10.0.0.1/8", "line 4: .*write 10.0.0.0/8, or 10.0.0.1 for that one host"),
        ("10.0.0.0/8", "[office]", "line 4: .*'office' is not a CIDR"),
        ("10.0.0.0/8", "fe80::%eth0/64", "line 4: .*zone"),
        ("clients: 10.0.0.0/8", "alpha: [1, 5]", r"line 4: .*alpha: give three weights"),
        ("clients: 10.0.0.0/8", "alpha: [1, x, 1]", r"line 4: .*alpha\[1\] must be a number"),
        ("clients: 10.0.0.0/8", "max_fanout:", "line 4: .*max_fanout must be a whole number"),
        ("clients: 10.0.0.0/8", "threshold: 0.5", "line 4: .*unknown key 'threshold'"),
        ("work: 1", "work: 1\n  - {name: no, steps: [type: a]}", "line 8: .*earlier service"),
    ],
)
def test_a_bad_value_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, YAML.replace(old, new))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([Service("a", (Step("t"),), min_trust=2)], "at most 1"),
        ([Service("a", ())], "at least 1 entry"),
        ([], "at least 1 entry"),
        (7, "must be a path, a dict or a list"),
    ],
)
def test_python_values_are_checked_too(source, message):
    with pytest.raises(InputError, match=message):
        read_services(source)
