from concurrent.futures import ThreadPoolExecutor

from benchmarks.controller_faults import check_release
from benchmarks.controller_rig import PATIENCE, is_granted, until
from netcordon.slices.solvers.ranking import grc
from tests.controller.kit import Gate, full_disk, network, running
from tests.slices.reference import request

WITH_CPU = network()
WITH_CPU["nodes"][0]["cpu"] = 0
SLICE = request({"upf": 8, "amf": 7}, [("upf", "amf", 5)], {"upf": ["a1", "a2"]}, id="s/1")


def hosts(api, name="s/1"):
    return [node["host"] for node in api.get(f"/v1/slices/{name}").json().get("nodes", [])]


def test_a_retry_books_nothing_even_after_a_restart_or_a_release(state):
    key = {"Idempotency-Key": "k"}
    with running(state, services=None) as api:
        first, free = (
            api.post("/v1/slices", json=SLICE, headers=key),
            api.get("/v1/capacity").json(),
        )
        assert "no services" in api.get("/v1/rules/a1").text
    with running(state, services=None) as api:
        again = api.post("/v1/slices", json=SLICE)
        assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
        assert api.get("/v1/capacity").json() == free
        assert api.post("/v1/slices", json=SLICE | {"min_trust": 0.1}).status_code == 409
        assert api.post("/v1/slices", json=SLICE | {"id": 2}, headers=key).status_code == 409
        assert [api.delete("/v1/slices/s/1").status_code for _ in range(2)] == [204, 404]
        assert api.post("/v1/slices", json=SLICE, headers=key).status_code == 200
        assert api.get("/v1/slices").json() == []


def test_a_slice_that_does_not_fit_is_refused_with_its_cause(api):
    answer = api.post("/v1/slices", json=request({"upf": 11}))
    assert (answer.status_code, answer.json()["cause"]) == (409, "cpu")
    assert api.post("/v1/slices?dry_run=true", json=SLICE).status_code == 400
    assert api.get("/v1/slices").json() == []


def test_a_broken_slice_moves_or_is_stranded_until_there_is_room(state):
    with running(state) as api:
        api.post("/v1/slices", json=SLICE | {"min_trust": 0.8}).raise_for_status()
        upf, amf = hosts(api)
        foreseen = api.patch(f"/v1/nodes/{upf}?dry_run=true", json={"down": True}).json()
        assert hosts(api) == [upf, amf]
        assert api.change(upf, down=True)["slices"] == foreseen["slices"]
        other, same = hosts(api)
        assert (other in ("a1", "a2"), other != upf, same) == (True, True, amf)
        [stranded] = api.change(other, max_trust=0.6)["slices"]["stranded"]
        assert stranded["cause"] == "trust"
    with running(state) as api:
        assert api.get("/v1/status").json()["stranded"] == [stranded]
        assert api.change(upf, down=False)["slices"]["moved"] and hosts(api)[0] == upf
        actions = [each["action"] for each in api.get("/v1/audit").json()]
        assert [a.split()[0] for a in actions if "slice" in a] == [
            "admit",
            "move",
            "strand",
            "move",
        ]


def test_a_release_makes_room_for_a_stranded_slice(api):
    for name in "xy":
        api.post("/v1/slices", json=request({"upf": 8}, hosts={"upf": ["a1", "a2"]}, id=name))
    [lost], [kept] = hosts(api, "x"), hosts(api, "y")
    assert api.delete(f"/v1/nodes/{lost}?wait=true").json()["slices"]["stranded"]
    api.delete("/v1/slices/y")
    until(lambda: hosts(api, "x") == [kept])


def test_a_full_disk_neither_books_nor_frees_capacity(state):
    with running(state, WITH_CPU) as api:
        api.post("/v1/slices", json=SLICE)
        before = api.get("/v1/capacity").json(), api.get("/v1/slices").json()
        with full_disk(api.controller):
            assert api.post("/v1/slices", json=request({"upf": 1})).status_code == 507
            assert api.delete("/v1/slices/s/1").status_code == 507
        assert (api.get("/v1/capacity").json(), api.get("/v1/slices").json()) == before
        check_release(api)


def test_a_revocation_does_not_wait_for_admissions(state):
    with running(state, slice_solver=(gate := Gate(grc))) as api, ThreadPoolExecutor(50) as pool:
        gate.is_open.clear()
        pinned = request({"upf": 1}, hosts={"upf": ["b1"]})
        waiting = [pool.submit(api.post, "/v1/slices", json=pinned) for _ in range(50)]
        assert gate.is_reached.wait(PATIENCE)
        api.patch("/v1/nodes/b1", json={"quarantined": True}).raise_for_status()
        assert not is_granted(api, "a1", "b1") and not any(each.done() for each in waiting)
        gate.is_open.set()
        until(lambda: api.get("/v1/status").json()["stranded"])


def test_the_oldest_slice_keeps_shrunken_capacity_even_if_it_was_stranded_once(api):
    for name, hosts in (("old", ["a1", "b1"]), ("new", ["a1"])):
        functions = [{"id": host, "cpu": 4, "hosts": [host]} for host in hosts]
        api.post("/v1/slices", json={"id": name, "nodes": functions, "edges": []})
    api.change("b1", down=True), api.change("b1", down=False)
    assert [each["id"] for each in api.change("a1", cpu=5)["slices"]["stranded"]] == ["new"]
