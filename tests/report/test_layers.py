from netcordon import Edit, Segment, Service, Step
from netcordon.report.layers import columns_of

SERVICE = Service("s", (Step("web"), Step("app"), Step("app")))
SEGMENT = Segment("s", (("w",), ("a",), ("b",)), (("w", "a"), ("a", "b")))


def removal(*items):
    return [Edit("s", "remove", tuple(item)) for item in items]


def test_columns_are_ordered_so_that_links_do_not_cross():
    segment = Segment("s", ((1, 2, 3), (4, 5, 6)), ((1, 6), (2, 4), (3, 5)))
    left, right = columns_of(Service("s", (Step("a"), Step("b"))), segment, [], {})
    assert dict(zip(left, right, strict=True)) == {"1": "6", "2": "4", "3": "5"}


def test_removed_providers_are_placed_by_their_links_or_their_type():
    edits = removal("x", "y", "v", "wx", "xy")
    columns = columns_of(SERVICE, SEGMENT, edits, {"y": "app", "v": "web"})
    assert list(map(sorted, columns)) == [["v", "w"], ["a", "x"], ["b", "y"]]


def test_those_of_a_step_that_is_gone_get_a_column_of_their_own():
    columns = columns_of(SERVICE, SEGMENT, removal("c", "wc", "ca"), {"c": "cache"})
    assert columns == [["w"], ["a"], ["b"], ["c"]]
