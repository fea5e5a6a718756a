"""Networks and plans that are small enough to check by eye. A node's type is its first letter."""


def site(trust, **changes):
    """Return nodes on one switch, from pairs such as {"a1 b1": 0.9} and each node's changes."""
    names = dict.fromkeys([name for pair in trust for name in pair.split()] + list(changes))
    return {
        "nodes": [{"id": "switch"}]
        + [{"id": name, "type": name[0], "cpu": 10} | changes.get(name, {}) for name in names],
        "edges": [{"source": name, "target": "switch", "bandwidth": 100} for name in names],
        "trust": [link(pair) | {"trust": value} for pair, value in trust.items()],
    }


def link(pair):
    return dict(zip(("source", "target"), pair.split(), strict=True))


def service(types="abc", name="web", **keys):
    timing = {"work": 1, "payload": 1} if "max_latency" in keys else {}
    return {"name": name, "steps": [{"type": kind} | timing for kind in types], **keys}


def segment(steps, links=(), name="web", **keys):
    """Return a segment from steps such as "a1 a2 | b1" and links such as "a1 b1"."""
    nodes = [step.split() for step in steps.split("|")]
    return {"service": name, "steps": nodes, "links": [link(pair) for pair in links], **keys}


def plan(*segments):
    return {"segments": list(segments)}
