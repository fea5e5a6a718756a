"""A small site, and a controller on it that is called without a socket."""

from contextlib import contextmanager
from threading import Event

from fastapi.testclient import TestClient

import netcordon
from benchmarks.controller_rig import PATIENCE
from netcordon.controller.core import Controller, Settings
from netcordon.controller.web.app import build_app
from netcordon.controller.web.service import Service
from netcordon.segments.solvers.search import search
from tests.segments import sites

ADDRESSES = {"a1": "10.0.0.1", "a2": "10.0.0.3", "b1": "10.0.0.5", "b2": "10.0.0.7"}
WEB = {"name": "web", "steps": [{"type": "a", "port": 8001}, {"type": "b", "port": 8002}]}


def network(**changes):
    """Return a1 and a2, which each trust b1 and b2, on one switch."""
    trust = dict.fromkeys(["a1 b1", "a1 b2", "a2 b1", "a2 b2"], 0.9)
    nodes = {name: {"address": address} for name, address in ADDRESSES.items()}
    return sites.site(trust, **(nodes | {n: nodes.get(n, {}) | f for n, f in changes.items()}))


def open_controller(state, site=None, services=(WEB,), **settings):
    catalog = netcordon.read_services(services) if services else None
    physical = netcordon.read_network(site or network())
    settings.setdefault("slice_solver", "greedy")  # Quicker to set up; `serve`'s tests use search.
    return Controller(state, physical, catalog, Settings(**settings))


def admin_token(controller):
    return controller.token_file.read_text().strip()


class Client(TestClient):
    def __init__(self, controller, needs_tokens=True):
        self.controller = controller
        super().__init__(
            build_app(Service(controller, "127.0.0.1", 8400, needs_tokens)),
            base_url="http://127.0.0.1:8400",
            headers={"Authorization": f"Bearer {admin_token(controller)}"},
        )

    def token(self, role, node=None):
        """Return the headers of a new token."""
        body = {"role": role} | ({"node": node} if node else {})
        return {"Authorization": f"Bearer {self.post('/v1/tokens', json=body).json()['token']}"}

    def change(self, node, **fields):
        return self.patch(f"/v1/nodes/{node}?wait=true", json=fields).raise_for_status().json()

    def report(self, pair, outcome, **options):
        return self.post("/v1/reports", json=sites.link(pair) | {"outcome": outcome}, **options)

    def trust(self, pair):
        return self.get("/v1/trust", params=sites.link(pair)).json()["trust"]

    def links(self):
        segments = self.get("/v1/plan").json()["segments"]
        return {f"{link['source']} {link['target']}" for s in segments for link in s["links"]}


@contextmanager
def running(state, site=None, services=(WEB,), needs_tokens=True, **settings):
    controller = open_controller(state, site, services, **settings)
    try:
        with Client(controller, needs_tokens) as client:
            yield client
    finally:
        controller.close()


@contextmanager
def full_disk(controller):
    """Make SQLite refuse every write."""
    controller.store._db.execute("PRAGMA query_only = ON")
    yield
    controller.store._db.execute("PRAGMA query_only = OFF")


class Gate:
    """Holds a solver up, as a long search would, while it is shut."""

    def __init__(self, solver=search):
        self.solver, self.is_open, self.is_reached = solver, Event(), Event()
        self.is_open.set()

    def __call__(self, problem):
        answer = self.solver(problem)
        if not self.is_open.is_set():
            self.is_reached.set()
            assert self.is_open.wait(PATIENCE)
        return answer
