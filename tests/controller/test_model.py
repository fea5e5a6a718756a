"""Any order of changes, failures and restarts, against a plain model of what was acknowledged."""

from contextlib import ExitStack
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from benchmarks.controller_faults import check_books, slice_request
from benchmarks.controller_rig import question
from tests.controller.kit import ADDRESSES, WEB, full_disk, network, running
from tests.segments.sites import link

PAIRS = ["a1 b1", "a1 b2", "a2 b1", "a2 b2"]
EVERY_CALL = list(product(ADDRESSES, repeat=2))
nodes, pairs = st.sampled_from(sorted(ADDRESSES)), st.sampled_from(PAIRS)
levels, names = st.sampled_from([0.1, 0.5, 0.7, 1]), st.sampled_from("xyz")


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.stack = TemporaryDirectory(), ExitStack()
        self.trust, self.min_trust = dict.fromkeys(PAIRS, 0.9), 0.5
        self.out, self.slices = set(), set()
        self.restart()

    def teardown(self):
        with self.folder, self.stack:
            self.settle()

    @rule()
    def restart(self):
        self.stack.close()
        site = network()
        site["nodes"][0]["cpu"] = 0
        self.api = self.stack.enter_context(running(Path(self.folder.name, "state.db"), site))

    @rule(pair=pairs, trust=levels)
    def set_trust(self, pair, trust):
        self.api.put("/v1/trust", json=link(pair) | {"trust": trust}).raise_for_status()
        self.trust[pair] = trust

    @rule(pair=pairs, outcome=st.sampled_from(["good", "bad"]))
    def report(self, pair, outcome):
        answer = self.api.report(pair, outcome)
        assert answer.is_success == all(node != pair[:2] for node, _ in self.out)
        if answer.is_success:
            self.trust[pair] = answer.json()["change"]["trust"]

    @rule(node=nodes, flag=st.sampled_from(["quarantined", "down"]), value=st.booleans())
    def mark(self, node, flag, value):
        self.api.patch(f"/v1/nodes/{node}", json={flag: value}).raise_for_status()
        (self.out.add if value else self.out.discard)((node, flag))

    @rule(min_trust=levels)
    def change_service(self, min_trust):
        self.api.put("/v1/services/web", json=WEB | {"min_trust": min_trust}).raise_for_status()
        self.min_trust = min_trust

    @rule(node=nodes)
    def rehearse(self, node):
        self.api.delete(f"/v1/nodes/{node}?dry_run=true").raise_for_status()

    @rule(name=names)
    def admit(self, name):
        status = self.api.post("/v1/slices", json=slice_request(name)).status_code
        assert status in ((200,) if name in self.slices else (201, 409))
        self.slices |= {name} if status == 201 else set()

    @rule(name=names)
    def release(self, name):
        assert self.api.delete(f"/v1/slices/{name}").is_success == (name in self.slices)
        self.slices.discard(name)

    @rule(name=names)
    def fail_to_release(self, name):
        self.settle()
        with full_disk(self.api.controller):
            assert self.api.delete(f"/v1/slices/{name}").status_code in (404, 507)

    @rule()
    def settle(self):
        assert self.api.patch("/v1/nodes/switch?wait=true", json={}).json()["repaired"]
        assert check_books(self.api) == self.slices
        assert bool(self.api.links()) == bool(self.permitted())
        placed = [
            node["host"] for s in self.api.get("/v1/slices").json() for node in s.get("nodes", [])
        ]
        assert not {node for node, _ in self.out} & set(placed)

    def permitted(self):
        out = {node for node, _ in self.out}
        return {p for p in PAIRS if self.trust[p] >= self.min_trust and out.isdisjoint(p.split())}

    @invariant()
    def nothing_more_is_granted(self):
        body = {"evaluations": [question(*call) for call in EVERY_CALL]}
        answers = self.api.post("/access/v1/evaluations", json=body).json()["evaluations"]
        granted = {
            " ".join(c) for c, each in zip(EVERY_CALL, answers, strict=True) if each["decision"]
        }
        assert granted <= self.permitted()


TestMachine = Machine.TestCase
TestMachine.settings = settings(max_examples=6, stateful_step_count=25)
