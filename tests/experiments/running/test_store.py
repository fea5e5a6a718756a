import pytest

from netcordon.experiments.running.outcomes import Outcome
from netcordon.experiments.running.store import Store


@pytest.mark.parametrize("damage", [b"", b'{"value": 1, "err', b"[]", b"{}", b"\xff"])
def test_a_damaged_outcome_counts_as_absent(tmp_path, damage):
    store = Store(tmp_path)
    store.put("key", Outcome(0.1))
    assert store.get("key") == Outcome(0.1, is_reused=True)
    (tmp_path / "key.json").write_bytes(damage)
    assert store.get("key") is None
