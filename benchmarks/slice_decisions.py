"""Place a folder's requests, and print each decision's seconds as JSON.

benchmarks/slices.py runs this in a process of its own, so that the peak memory is the product's.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path
from time import perf_counter

import netcordon

if __name__ == "__main__":
    folder, moments = Path(sys.argv[1]), list[float]()
    result = netcordon.place(
        folder / "network.json",
        folder / "requests.jsonl",
        progress=lambda *_: moments.append(perf_counter()),
    )
    netcordon.write_placements(result, folder)
    # From one decision to the next, so the departures in between are included.
    print(json.dumps([later - earlier for earlier, later in pairwise(moments)]))
