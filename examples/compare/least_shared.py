"""A slice solver of your own: keep slices apart by using the hosts that carry the fewest."""

import numpy as np

from netcordon import Draft, Refusal


def least_shared(draft: Draft) -> Refusal | None:
    """Place every virtual node to accept the request, or return a Refusal."""
    nodes = draft.request.nodes
    # The largest go first, while they still have a choice.
    for function in sorted(range(len(nodes)), key=lambda f: -nodes[f].cpu):
        hosts = np.flatnonzero(draft.open_hosts(function))
        ranked = hosts[np.lexsort((-draft.free_cpu[hosts], draft.slice_counts[hosts]))]
        # `assign` also routes the links, and changes nothing if they do not fit.
        if not any(draft.assign(function, host) for host in ranked):
            return Refusal("search", f"no host was left for {nodes[function].id!r}")
    return None
