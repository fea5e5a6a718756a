from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from netcordon.verify.ledgers import Exposure, Usage


def test_returning_a_huge_demand_leaves_a_tiny_one_exactly():
    usage = Usage([1e30])
    usage.change([(0, 1e-9), (0, 1e29)], +1)
    usage.change([(0, 1e29)], -1)
    assert usage.used(0) == 1e-9


@given(st.lists(st.frozensets(st.integers(0, 3))))
def test_exposure_matches_a_recount(toggled):
    exposure, active = Exposure(4), set()
    for nodes in toggled:
        exposure.change(nodes, -1 if nodes in active else +1)
        active ^= {nodes}
        counts = Counter(node for each in active for node in each)
        assert (exposure.total, exposure.worst) == (counts.total(), max(counts.values(), default=0))
