"""Controllers to measure and to test, in a process of their own or in a thread."""

import re
import ssl
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic, sleep
from typing import Any

import httpx

import netcordon
from netcordon.controller.core import Controller
from netcordon.controller.server import Listener, Server
from netcordon.formats.services import write_services

PATIENCE = 120.0
Data = dict[str, Any]


def provider_site(nodes: int) -> tuple[Data, list[Data]]:
    """Return a generated radio network and its video service, with addresses and ports."""
    network, service = netcordon.trust_network(nodes).to_document(), netcordon.video_service()
    for number, node in enumerate(network["nodes"]):
        node["address"] = f"10.0.{number // 100}.{2 * (number % 100) + 1}"
    for port, step in enumerate(service["steps"], 8001):
        step["port"] = port
    return network, [service]


def write_site(folder: Path, network: Data, services: list[Data]) -> list[Path]:
    files = [folder / "network.json", folder / "services.json"]
    netcordon.write_network(netcordon.read_network(network), files[0])
    write_services(services, files[1])
    return files


def make_certificate(folder: Path, *names: str) -> tuple[Path, Path]:
    """Return a self-signed certificate for names such as `IP:10.0.0.9`, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    options = ["-addext", f"subjectAltName={','.join(names)}", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    return certificate, key


def connect(url: str, token: str, ca: Path | None = None) -> httpx.Client:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if ca:
        context.load_verify_locations(ca)
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(
        base_url=url, headers=headers, verify=context, trust_env=False, timeout=PATIENCE
    )


def question(source: object, target: object, **context: object) -> Data:
    return {
        "subject": {"type": "node", "id": str(source)},
        "action": {"name": "connect"},
        "resource": {"type": "node", "id": str(target)},
        "context": context,
    }


def is_granted(client: httpx.Client, source: object, target: object) -> bool:
    return client.post("/access/v1/evaluation", json=question(source, target)).json()["decision"]


def plan_links(client: httpx.Client) -> list[Data]:
    return [link for each in client.get("/v1/plan").json()["segments"] for link in each["links"]]


def until(condition: Callable[[], object]) -> None:
    deadline = monotonic() + PATIENCE
    while not condition():
        assert monotonic() < deadline, "waited in vain"
        sleep(0.01)


class Process:
    """A server that prints its URL as `netcordon serve` does. Leaving the block kills it."""

    def __init__(self, *arguments: object, prefix: Sequence[str] = ()) -> None:
        command = [*prefix, sys.executable, *map(str, arguments)]
        with TemporaryFile("w+") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
            if not (found := re.search(r"http[^\s,]+", self.process.stdout.readline())):
                self.kill()
                log.seek(0)
                raise RuntimeError(f"{command} did not start:\n{log.read()}")
        self.url = found[0]

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@contextmanager
def serving(
    state: Path,
    *arguments: object,
    prefix: Sequence[str] = (),
    ca: Path | None = None,
    program: Sequence[str] = ("-m", "netcordon"),
) -> Iterator[tuple[Process, httpx.Client]]:
    """Run `netcordon serve` on a free port, and yield it with an admin's client."""
    command = *program, "serve", *arguments, "--state", state, "--port", 0
    with Process(*command, prefix=prefix) as server:
        token = Path(f"{state}.token").read_text().strip()
        with connect(server.url, token, ca) as client:
            yield server, client


@contextmanager
def in_thread(controller: Controller, listener: Listener) -> Iterator[str]:
    """Serve a controller from this process, and yield its URL. It is closed at the end."""
    with listener.bind() as bound:
        server = Server(controller, listener, bound)
        thread = threading.Thread(target=server.run, args=([bound],), daemon=True)
        thread.start()
        try:
            until(lambda: server.started)
            yield listener.url(bound)
        finally:
            server.should_exit = True
            thread.join()
