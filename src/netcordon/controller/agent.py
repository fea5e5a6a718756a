#!/usr/bin/env python3
"""Keep this host's nftables rules as a netcordon controller publishes them.

This file needs only Python 3.8 or later and `nft`, so it can be copied to a host and run there.
"""

from __future__ import annotations

import argparse
import http.client
import ipaddress
import json
import logging
import os
import random
import re
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

TABLE = "inet netcordon"
STATE_FOLDER = "/var/lib/netcordon"
TOKEN_VARIABLE = "NETCORDON_TOKEN"

_POLL_SECONDS, _NETWORK_SECONDS, _CHECK_SECONDS, _RETRY_SECONDS = 10, 3, 1, 1
_NFT_SECONDS = 30
_MAX_ANSWER_BYTES = 32 * 2**20
_VERSION = ("digest", "revision")
_WAY = "netcordon agent to controller"
_TEXT = re.compile(r'"[^"\n]*"|#[^\n]*')
_OWN_STATEMENT = re.compile(rf"(table {TABLE}( \{{\}})?|delete table {TABLE})?")
_HOOKED_CHAIN = re.compile(r"\bchain (\w+) \{\s*type filter hook")

_log = logging.getLogger("netcordon.agent")


class AgentError(Exception):
    """A fault that is told in one line."""


def write_private(path: Path, text: str) -> None:
    """Replace a file whole and durably, with one that only its owner can read."""
    handle, draft = tempfile.mkstemp(".part", ".", path.parent)
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def require_own_table(script: str) -> None:
    """Raise an AgentError unless a script only deletes and defines our table."""
    code = _TEXT.sub(lambda text: "" if text[0].startswith("#") else "_", script)
    is_plain = not re.search(r'["\\$]|[^\t\n -~]|\b(include|define|redefine)\b', code)
    folded = 1
    while folded:  # From the inside out, until each outermost block is an empty pair of braces.
        code, folded = re.subn(r"\{[^{}]*\}", "\0", code)
    statements = [" ".join(line.replace("\0", "{}").split()) for line in re.split("[\n;]", code)]
    if not (is_plain and any(statements) and all(map(_OWN_STATEMENT.fullmatch, statements))):
        raise AgentError(f"the rules were not applied, as they go beyond the table {TABLE}")


class Firewall:
    """Our table in the kernel, and the copy of its rules that outlasts a reboot."""

    def __init__(self, node: str, folder: Path) -> None:
        self.state: dict[str, Any] = {"node": node, "addresses": []}
        """The rules as the controller sent them, and the addresses and port that reach it."""
        self.is_applied, self._is_saved = False, True
        self._file, self._listing, self._lock = folder / "rules.json", "", threading.Lock()
        try:
            saved = json.loads(self._file.read_text("utf-8"))
            if saved["node"] == node:
                self.state = {
                    key: saved[key] for key in (*self.state, *_VERSION, "nftables", "port")
                }
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError) as error:
            _log.warning("%s is not used: %r", self._file, error)

    def update(self, **news: Any) -> None:
        """Apply and save new rules, or a new way to the controller. After a fault, the old stay."""
        with self._lock:
            state = {**self.state, **news}
            if "nftables" in state and state != self.state:
                self._apply(state)
                self._is_saved = False
            self.state = state

    def save(self) -> None:
        if not self._is_saved:
            try:
                write_private(self._file, json.dumps(self.state))
            except OSError as error:
                raise AgentError(f"{self._file} cannot be written: {error.strerror}") from None
            self._is_saved = True

    def restore(self) -> None:
        """Apply the rules again if the table is not as they left it."""
        with self._lock:
            if "nftables" in self.state and not (self.is_applied and self._list() == self._listing):
                self.is_applied = False
                self._apply(self.state)
                if not self.is_applied:
                    raise AgentError("something removes the rules as soon as they are applied")
                _log.warning("restored the rules of revision %s", self.state.get("revision"))

    def _apply(self, state: dict[str, Any]) -> None:
        require_own_table(script := state["nftables"])
        # Added here, as only this host knows which address it calls, whatever NAT lies between.
        ways = [
            f"insert rule {TABLE} {chain} meta l4proto tcp"
            f" ct original {'ip6' if ':' in address else 'ip'} daddr {address.partition('%')[0]}"
            f' ct original proto-dst {state["port"]} accept comment "{_WAY}"'
            for chain in _HOOKED_CHAIN.findall(script)
            for address in state["addresses"]
        ]
        _nft("-f", "-", script="\n".join([script, *ways, ""]))
        self._listing = self._list()
        # Something may have removed or emptied the table in between.
        self.is_applied = bool(self._listing) and self._listing.count(_WAY) >= len(ways)

    def _list(self) -> str:
        try:
            return _nft("--stateless", "--numeric", "list", "table", *TABLE.split())
        except AgentError:
            return ""


def _nft(*arguments: str, script: str = "") -> str:
    search = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])
    try:
        done = subprocess.run(
            [shutil.which("nft", path=search) or "nft", *arguments],
            input=script,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE},
            timeout=_NFT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise AgentError(f"nft did not run ({error}); is nftables installed?") from None
    if done.returncode:
        raise AgentError("nft failed: " + done.stderr.strip().partition("\n")[0])
    return done.stdout


class Link:
    """Calls to the controller. http.client follows no redirect and uses no proxy."""

    def __init__(self, url: str, token_file: Path | None, ca: Path | None) -> None:
        try:
            parts = urlsplit(url)
            self.port = parts.port or (443 if parts.scheme == "https" else 80)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in url or parts.query:
            raise AgentError("--controller must be a plain URL such as https://10.0.0.9:8400")
        self._host, self._prefix, self._token_file = (
            parts.hostname,
            parts.path.rstrip("/"),
            token_file,
        )
        self._tls = None
        if parts.scheme == "https":
            try:
                self._tls = ssl.create_default_context(cafile=ca)
            except OSError as error:
                raise AgentError(f"{ca}: cannot be read as PEM certificates ({error})") from None
        elif self._host != "localhost":
            _require_loopback(self._host)
        self._token()

    def resolve(self) -> list[str]:
        found = socket.getaddrinfo(self._host, self.port, type=socket.SOCK_STREAM)
        return sorted({str(entry[4][0]) for entry in found})

    def sync(self, node: str, addresses: Sequence[str], status: dict[str, Any]) -> Any:
        """Tell the controller what is applied, and return its answer once there is news."""
        headers = {"Authorization": f"Bearer {self._token()}", "Content-Type": "application/json"}
        path = f"{self._prefix}/v1/sync/{quote(node, safe='').replace('.', '%2E')}"
        with closing(http.client.HTTPConnection(self._host, self.port)) as connection:
            connection.sock = self._connect(addresses)
            connection.sock.settimeout(status["wait"] + _NETWORK_SECONDS)
            connection.request("POST", path, json.dumps(status), headers)
            response = connection.getresponse()
            body = response.read(_MAX_ANSWER_BYTES)
        if response.status != 200:
            raise AgentError(f"the controller answered {response.status}: {body[:300]!r}")
        return json.loads(body)

    def _connect(self, addresses: Sequence[str]) -> socket.socket:
        fault = OSError(f"{self._host} has no known address")
        for address in addresses:
            if not self._tls:
                _require_loopback(address)
            try:
                plain = socket.create_connection((address, self.port), _NETWORK_SECONDS)
                plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                return (
                    self._tls.wrap_socket(plain, server_hostname=self._host) if self._tls else plain
                )
            except OSError as error:
                fault = error
        raise fault

    def _token(self) -> str:
        """Read the token for each call, so that it can be rotated without a restart."""
        token = os.environ.get(TOKEN_VARIABLE, "")
        if self._token_file:
            try:
                token = self._token_file.read_text("utf-8-sig", "replace")
            except OSError as error:
                raise AgentError(f"{self._token_file}: cannot be read: {error.strerror}") from None
        if not re.fullmatch(r"[\w.~+/=-]+", token.strip(), re.ASCII):
            raise AgentError(
                f"give the node's token, and nothing else, in --token-file or {TOKEN_VARIABLE}"
            )
        return token.strip()


def _require_loopback(host: str) -> None:
    with suppress(ValueError):
        if ipaddress.ip_address(host).is_loopback:
            return
    raise AgentError(f"the token would go to {host} unencrypted; use an https:// URL")


class Agent:
    def __init__(self, node: str, link: Link, firewall: Firewall, observe: bool) -> None:
        self._node, self._link, self._firewall, self._observe = node, link, firewall, observe
        self._fault: str | None = None
        self._has_dns = True

    def follow(self) -> None:
        """Run until the process ends, which leaves the rules in force."""
        threading.Thread(target=self._guard, daemon=True).start()
        while True:
            try:
                self.step(0 if self._fault else _POLL_SECONDS)
            except AgentError as error:
                if str(error) != self._fault:
                    _log.error("%s; any earlier rules stay in force", error)
                self._fault = str(error)
                time.sleep(random.uniform(0.5, 1) * _RETRY_SECONDS)
            else:
                if self._fault:
                    _log.info("in step with the controller again")
                self._fault = None

    def step(self, wait: int) -> None:
        """Report, and apply the controller's rules if they are not the ones in force."""
        firewall = self._firewall
        way = {"addresses": firewall.state["addresses"], "port": self._link.port}
        # The rules may block DNS. While the last addresses work, no call waits for it again.
        if self._has_dns or self._fault:
            self._has_dns = False
            with suppress(OSError, UnicodeError):
                way["addresses"], self._has_dns = self._link.resolve(), True
        with suppress(AgentError):  # Rules that no longer apply must not keep new ones away.
            firewall.update(**way)
        # Rules go by their digest, since revisions start again if the controller's state is lost.
        status = {key: firewall.state.get(key) for key in _VERSION if firewall.is_applied}
        status.update(wait=wait, observe=self._observe, error=self._fault and self._fault[:500])
        try:
            answer = self._link.sync(self._node, way["addresses"], status)
            if answer["digest"] != status.get("digest"):
                firewall.update(**way, **{key: answer[key] for key in (*_VERSION, "nftables")})
                firewall.restore()
                _log.info("applied revision %s", answer["revision"])
        except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError) as error:
            raise AgentError(f"no rules came from the controller ({error!r})") from None
        firewall.save()

    def _guard(self) -> None:
        while True:
            time.sleep(_CHECK_SECONDS)
            with suppress(AgentError):  # `step` meets the same fault, and tells the controller.
                self._firewall.restore()


def enforce(
    controller: str,
    node: str,
    token_file: Path | None,
    ca: Path | None,
    state_dir: Path,
    observe: bool,
    once: bool,
) -> int:
    """Run the agent, and return its exit code: 2 for bad settings, 1 if `once` failed."""
    import fcntl

    logging.basicConfig(format="%(levelname)s: %(message)s", level=logging.INFO)
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (state_dir / "agent.lock").open("w")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        busy = isinstance(error, BlockingIOError)
        _log.error("%s: %s", state_dir, "another agent is using it" if busy else error.strerror)
        return 2
    with lock:
        firewall, code = Firewall(node, state_dir), 2
        try:  # Before anything else can fail, so that a host is never left open after a reboot.
            firewall.restore()
        except AgentError as error:
            _log.error("%s", error)
        try:
            agent, code = Agent(node, Link(controller, token_file, ca), firewall, observe), 1
            if not once:
                agent.follow()
            agent.step(0)
            agent.step(0)  # Reports what the first applied.
        except AgentError as error:
            _log.error("%s", error)
            return code
        except KeyboardInterrupt:
            return 130
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--controller", metavar="URL", required=True)
    parser.add_argument("--node", metavar="ID", required=True, help="this host's id")
    parser.add_argument("--token-file", type=Path, help=f"or else set {TOKEN_VARIABLE}")
    parser.add_argument(
        "--ca", type=Path, help="PEM certificates to trust, in place of the system's"
    )
    parser.add_argument(
        "--state-dir", type=Path, default=Path(STATE_FOLDER), help="for the last rules"
    )
    parser.add_argument("--observe", action="store_true", help="log what would be dropped, only")
    parser.add_argument("--once", action="store_true", help="apply the present rules, and exit")
    return enforce(**vars(parser.parse_args(arguments)))


if __name__ == "__main__":
    sys.exit(main())
