import pytest

from netcordon.errors import InputError
from netcordon.formats.requests import read_requests, write_requests
from netcordon.slices.workloads import generate_requests

WORKLOAD = generate_requests(5, cpu=(0.5, 2.0), max_latency=(1, 9), min_trust=(0, 1))


@pytest.fixture
def path(tmp_path):
    write_requests(WORKLOAD, tmp_path / "requests.jsonl")
    return tmp_path / "requests.jsonl"


def test_requests_survive_a_round_trip(path):
    assert read_requests(path).requests == WORKLOAD.requests


def test_a_file_saved_on_windows_reads_the_same(path):
    path.write_text(path.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert read_requests(path).requests == WORKLOAD.requests


def test_requests_and_their_data_may_be_mixed():
    first, second = WORKLOAD.requests[:2]
    assert read_requests(iter([first, second.to_document()])).requests == [first, second]


def test_a_file_cut_short_is_refused_at_its_last_line(path):
    path.write_text(path.read_text()[:-10])
    with pytest.raises(InputError, match=r"requests\.jsonl, line 5, column"):
        read_requests(path)
