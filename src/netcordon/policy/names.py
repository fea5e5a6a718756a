"""Names for files, labels and Kubernetes objects, which allow fewer characters than ids do."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection

_DIGITS = 16
_DIGEST = re.compile(rf"--[0-9a-f]{{{_DIGITS}}}\Z", re.IGNORECASE)
_LABEL = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?")
_FILE = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|\Z))[a-z0-9][a-z0-9._-]{0,199}", re.IGNORECASE | re.ASCII
)
DNS_LABEL = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")


def label_value(node: str) -> str:
    """Return a node's label in Kubernetes. It depends on no other node, so it never changes.

    >>> label_value("Web_1"), label_value("web 1")
    ('Web_1', 'web-1--5bcf3c836b179f63')
    """
    return _kept_or_digested(node, _LABEL)


def object_name(node: str) -> str:
    return _kept_or_digested(node, DNS_LABEL)


def file_stems(nodes: Collection[str]) -> dict[str, str]:
    """Return a name for each node's file, distinct even on a disk that ignores case."""
    spellings = Counter(node.lower() for node in nodes)
    return {
        node: _kept_or_digested(node, _FILE)
        if spellings[node.lower()] == 1 or node == node.lower()
        else _digested(node)
        for node in nodes
    }


def _kept_or_digested(node: str, form: re.Pattern[str]) -> str:
    # An id that looks digested is digested again, or it could take another's name.
    return node if form.fullmatch(node) and not _DIGEST.search(node) else _digested(node)


def _digested(node: str) -> str:
    words = "-".join(re.findall("[a-z0-9]+", node.lower()))[:40].strip("-") or "node"
    return f"{words}--{hashlib.sha256(node.encode(errors='surrogatepass')).hexdigest()[:_DIGITS]}"
