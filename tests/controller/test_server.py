"""The controller on real sockets: under faults, and against its manual and OpenAPI document."""

import json
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from benchmarks import controller_faults as faults
from benchmarks.controller_rig import (
    PATIENCE,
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


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("curl"), reason="it needs curl")
def test_the_manuals_walk_through_works_as_printed(tmp_path):
    root = Path(__file__).parents[2]
    script = re.search("```sh\n(.*?)```", (root / "docs/controller.md").read_text(), re.DOTALL)[1]
    (tmp_path / "examples").symlink_to(root / "examples")
    with socket.socket() as held:  # Bound and not listening, it keeps the port for the controller.
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        setup = f'netcordon() {{ exec "$0" -m netcordon "$@" --port {port}; }}; set -e\n'
        script = setup + script.replace("localhost:8400", f"127.0.0.1:{port}")
        with subprocess.Popen(
            ["sh", "-c", script, sys.executable],
            cwd=tmp_path,
            env=os.environ | {"no_proxy": "*"},
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as shell:
            try:
                output = shell.communicate(timeout=5 * PATIENCE)[0]  # It may compile kernels.
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
    lines = output.replace('{"status":"ok"}', "").splitlines()
    granted, placed, _, denied, rehearsed, done, hops, audit = (
        json.loads(line) for line in lines if line.startswith(("{", "["))
    )
    assert shell.returncode == 0 and granted["decision"] and not denied["decision"]
    assert "gpu-1" in str(placed["nodes"]) and "gpu-1" not in str(hops) and hops["next_hops"]
    assert done["slices"] == rehearsed["slices"] and done["slices"]["moved"]
    assert "table inet netcordon" in output and "next step" not in output
    assert "ticket-42" in [entry.get("reason") for entry in audit]


def test_kills_under_concurrent_writes_lose_nothing(tmp_path):
    assert faults.survive_kills(tmp_path, kills=1) > 0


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


def test_pipelined_answers_arrive_whole_before_the_connection_closes(shared):
    call = b"GET /health HTTP/1.1\r\nHost: localhost\r\n%s\r\n"
    with socket.create_connection((shared.base_url.host, shared.base_url.port), PATIENCE) as raw:
        raw.sendall(call % b"" + call % b"Connection: close\r\n")
        with raw.makefile("rb") as answers:
            assert answers.read().count(b'\r\n\r\n{"status":"ok"}') == 2


def test_large_bodies_and_headers_are_refused_however_they_come(shared):
    headers = {"Content-Type": "application/json"}
    for body in (b" " * (2**20 + 1), (b" " * 2**16 for _ in range(17))):
        assert shared.post("/v1/slices", content=body, headers=headers).status_code == 413
    with socket.create_connection((shared.base_url.host, shared.base_url.port), PATIENCE) as raw:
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
