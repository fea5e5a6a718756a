from ipaddress import ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netcordon.network.addresses import AddressSet, host_address

POOL = [*ip_network("255.255.255.240/28"), *ip_network("::/124")]  # The two families' near ends.
BLOCKS = st.lists(
    st.builds(
        lambda address, bits: ip_network((address, address.max_prefixlen - bits), strict=False),
        st.sampled_from(POOL),
        st.integers(0, 4),
    ),
    max_size=6,
)


@given(BLOCKS, BLOCKS)
def test_sets_of_ranges_agree_with_sets_of_addresses(first, second):
    a, b = (AddressSet.of(map(str, blocks)) for blocks in (first, second))
    plain_a, plain_b = ({each for block in blocks for each in block} for blocks in (first, second))
    for found, expected in ((a - b, plain_a - plain_b), (a | b, plain_a | plain_b)):
        assert {each for each in POOL if str(each) in found} == expected
        assert {each for block in found.cidrs() for each in ip_network(block)} == expected


def test_a_mapped_range_is_its_ipv4_range():
    assert list(AddressSet.of(["::ffff:10.0.0.0/120"]).cidrs()) == ["10.0.0.0/24"]


@pytest.mark.parametrize(
    "value", ["127.0.0.1", "::", "224.0.0.1", "10.0.0.0/24", "10.0.0.01", "10.0.0.1:80", 167772161]
)
def test_what_is_not_one_hosts_address_is_refused(value):
    with pytest.raises(ValueError, match=r"give|not an IP address"):
        host_address(value)
