"""The controller on real sockets: under faults, behind nginx, and against its OpenAPI document."""

import os
import resource
import socket
import sys
from contextlib import contextmanager

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from benchmarks import controller_faults as faults
from benchmarks.controller_rig import (
    connect,
    in_thread,
    make_certificate,
    plan_links,
    serving,
    write_site,
)
from netcordon.controller.server import Listener
from tests.controller.kit import WEB, admin_token, network, open_controller


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    controller = open_controller(tmp_path_factory.mktemp("shared") / "state.db")
    with (
        in_thread(controller, Listener(port=0)) as url,
        connect(url, admin_token(controller)) as client,
    ):
        yield client


def test_kills_under_concurrent_writes_lose_nothing(tmp_path):
    assert faults.survive_kills(tmp_path, kills=2) > 0


def test_32_clients_never_overbook(state):
    controller = open_controller(state, *faults.small_site())
    with (
        in_thread(controller, Listener(port=0)) as url,
        connect(url, admin_token(controller)) as client,
    ):
        assert faults.survive_crowd(client, clients=32, rounds=5).keys() == {200, 201, 409}


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_disk_that_takes_no_more_gives_errors_and_loses_nothing(state):
    with serving(state, *write_site(state.parent, *faults.small_site())) as (server, client):

        @contextmanager
        def full():
            limit = state.with_name("state.db-wal").stat().st_size + 100_000
            before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (limit, before[1]))
            yield
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)

        link, admitted = plan_links(client)[0], faults.survive_full_disk(client, full)
    stored = open_controller(state, *faults.small_site())
    stored.close()
    assert admitted and stored.desk.slices.keys() == admitted
    assert stored.snapshot.site.trust(*link.values()) == 0


def test_large_bodies_and_headers_are_refused_however_they_come(shared):
    headers = {"Content-Type": "application/json"}
    for body in (b" " * (2**20 + 1), (b" " * 2**16 for _ in range(17))):
        assert shared.post("/v1/slices", content=body, headers=headers).status_code == 413
    with socket.create_connection((shared.base_url.host, shared.base_url.port), 30) as raw:
        raw.sendall(b"GET /health HTTP/1.1\r\nX-Endless: " + b"a" * 2**16)
        assert raw.recv(12) == b"HTTP/1.1 400"
    assert shared.get("/docs").status_code == 404


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--host", "0.0.0.0"], "give --tls-cert"),
        (
            [
                "--host",
                "0.0.0.0",
                "--tls-cert",
                "certificate.pem",
                "--tls-key",
                "key.pem",
                "--no-tokens",
            ],
            "only for",
        ),
        (["--tls-cert", "key.pem"], "cannot be used"),
        (["--solver", "serch"], "did you mean 'search'"),
        (["--state", "network.json"], "also an input"),
    ],
)
def test_unsafe_or_wrong_options_stop_the_start(cli, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    make_certificate(tmp_path, "IP:127.0.0.1")
    files = write_site(tmp_path, network(), [WEB])
    outcome = cli("serve", *files, "--state", "state.db", "--port", 0, *options)
    assert outcome.code == 2 and message in outcome.err


def test_every_operation_keeps_to_the_openapi_document(state):
    controller = open_controller(state)
    with in_thread(controller, Listener(port=0)) as url:
        schema, token = (
            schemathesis.openapi.from_url(f"{url}/openapi.json"),
            admin_token(controller),
        )
        checks = [
            schemathesis.checks.not_a_server_error,
            schemathesis.checks.status_code_conformance,
            schemathesis.checks.content_type_conformance,
            schemathesis.checks.response_schema_conformance,
        ]
        operations = [result.ok() for result in schema.get_all_operations()]
        assert len(operations) > 30
        for operation in operations:

            @settings(
                max_examples=int(os.environ.get("NETCORDON_FUZZ_EXAMPLES", 3)),
                phases=[Phase.generate],
                suppress_health_check=[*HealthCheck],
            )
            @given(operation.as_strategy())
            def conforms(case):
                case.call_and_validate(headers={"Authorization": f"Bearer {token}"}, checks=checks)

            conforms()
