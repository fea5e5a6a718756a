"""Hosts in network namespaces on one switch, with real sockets, to try firewall rules on.

    with Lab({"a": ["10.0.0.1", "fd00::1"], "b": ["10.0.0.2"]}) as lab:
        lab.listen("b", 80)
        lab.apply("b", script)
        lab.expect({Call("a", "10.0.0.2", 80): True})
        subprocess.Popen([*lab.prefix("a"), "some", "program"])

The namespaces have no names, only file descriptors, so parallel runs cannot clash and even a killed
run leaves nothing behind. The switch has its own, so the machine's network is never touched.
"""

import ctypes
import os
import resource
import selectors
import shutil
import socket
import subprocess
import threading
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import pytest

PATIENCE = 10.0
"""The seconds that something which should pass may take."""
QUIET = 0.1
"""The seconds of silence after which the rest counts as dropped."""

_CLONE_NEWNET = 0x40000000
_OWN_NAMESPACE = "/proc/thread-self/ns/net"
_SOCKETS_AT_ONCE = 3000
_MAX_DISCOVERING = 12
_libc = ctypes.CDLL(None, use_errno=True)


def require(*programs):
    """Skip the test without root, namespaces or one of the programs. With CI=true, fail it."""
    missing = [name for name in ("nft", "ip", "nsenter", *programs) if not shutil.which(name)]
    lack = f"{missing[0]}, which is not on PATH" if missing else _lacking_right()
    if lack:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"rules are tested in network namespaces, which needs {lack}")


@cache
def _lacking_right():
    if os.geteuid() != 0:
        return "root"
    refused = subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode
    return "the right to make one" if refused else None


class Call(NamedTuple):
    host: str
    address: str
    port: int
    protocol: str = "tcp"
    source_port: int = 0


class Lab:
    """Each host has one interface, `eth0`, on which it reaches every address directly."""

    def __init__(self, hosts):
        self.hosts = {name: list(addresses) for name, addresses in hosts.items()}
        self.heard = set()
        """The (host, port, payload) of everything that a listener has received."""
        self._namespaces = {}
        self._cleanup = ExitStack()
        self._served = selectors.DefaultSelector()
        self._closing = threading.Event()

    def __enter__(self):
        require()
        with self._cleanup:
            self._allow_many_sockets()
            self._wire()
            self._cleanup.callback(self._close_served)
            echo = threading.Thread(target=self._echo, daemon=True)
            echo.start()
            self._cleanup.callback(echo.join)
            self._cleanup.callback(self._closing.set)
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def prefix(self, host):
        """Return the words that run a command on a host. The caller ends what it starts."""
        return ["nsenter", f"--net={self.namespace(host)}"]

    def namespace(self, host):
        return f"/proc/{os.getpid()}/fd/{self._namespaces[host]}"

    def run(self, host, *command, text=None):
        """Run a command on a host, with `text` as its input, and return its output."""
        done = subprocess.run(
            [*self.prefix(host), *map(str, command)], input=text, text=True, capture_output=True
        )
        assert done.returncode == 0, f"{command} failed on {host}: {done.stderr}"
        return done.stdout

    def apply(self, host, script):
        self.run(host, "nft", "-f", "-", text=script)

    def ip(self, host, *commands):
        self.run(host, "ip", "-batch", "-", text="\n".join(commands) + "\n")

    @contextmanager
    def inside(self, host):
        """Move this thread to a host. Sockets made meanwhile stay there."""
        with _returning_home():
            _check(_libc.setns(self._namespaces[host], _CLONE_NEWNET))
            yield

    def sysctl(self, host, name, value):
        with self.inside(host):
            Path("/proc/sys/net", name).write_text(str(value))

    def add_behind(self, host, name, gateways, addresses, interface="inner"):
        """Add a host that reaches the others through `host`, as a container does."""
        self._add_namespace(name)
        self.hosts[name] = list(addresses)
        self.sysctl(host, "ipv4/ip_forward", 1)
        self.sysctl(host, "ipv6/conf/all/forwarding", 1)
        self.ip(
            host,
            f"link add {interface} type veth peer name eth0 netns {self.namespace(name)}",
            *_addressed(interface, gateways),
            *(f"route add {address} dev {interface}" for address in addresses),
        )
        self.ip(
            name,
            *_addressed("eth0", addresses),
            *(f"route add {gateway} dev eth0" for gateway in gateways),
            *(f"route add default via {gateway} dev eth0" for gateway in gateways),
        )

    def listen(self, host, port, protocol="tcp"):
        """Echo whatever reaches a port of a host, over both families."""
        # An answer to a datagram must come from the address that was called.
        for address in self.hosts[host] if protocol == "udp" else ["::"]:
            with self.inside(host):
                server = _socket(address, protocol)
            server.bind((address, port))
            if protocol != "udp":
                server.listen(socket.SOMAXCONN)
            self._served.register(server, selectors.EVENT_READ, (host, port, protocol != "udp"))

    def stop(self, host, port):
        """Stop listening on a TCP port."""
        for key in list(self._served.get_map().values()):
            if key.data == (host, port, True):
                self._served.unregister(key.fileobj)
                key.fileobj.shutdown(socket.SHUT_RD)
                key.fileobj.close()

    def keep(self, made):
        """Return a socket, which is closed with the lab."""
        return self._cleanup.enter_context(made)

    def connect(self, call):
        """Return a connected, blocking socket, which is closed with the lab."""
        with self.inside(call.host):
            client = self.keep(_socket(call.address, call.protocol))
            client.settimeout(PATIENCE)
            client.bind(("", call.source_port))
            client.connect(_destination(call))
        return client

    def expect(self, outcomes):
        """Make all the calls at once, and assert that just those mapped to True are answered."""
        calls, answered = list(outcomes), set()
        for start in range(0, len(calls), _SOCKETS_AT_ONCE):
            batch = calls[start : start + _SOCKETS_AT_ONCE]
            answered |= self._answered(batch, {call for call in batch if outcomes[call]})
        holes = [call for call in calls if call in answered and not outcomes[call]]
        lock_outs = [call for call in calls if outcomes[call] and call not in answered]
        assert not holes, f"{len(holes)} calls passed that should not: {holes[:10]}"
        assert not lock_outs, f"{len(lock_outs)} calls failed that should pass: {lock_outs[:10]}"

    def _answered(self, calls, awaited):
        by_host, answered = defaultdict(list), set()
        for call in calls:
            by_host[call.host].append(call)
        with ExitStack() as sockets, selectors.DefaultSelector() as waiting:
            for host, own in by_host.items():
                with self.inside(host):
                    for call in own:
                        client = sockets.enter_context(_socket(call.address, call.protocol))
                        waiting.register(client, _start(client, call), call)
            deadline = monotonic() + PATIENCE
            while (ready := waiting.select(QUIET)) or (
                awaited - answered and monotonic() < deadline
            ):
                for key, _ in ready:
                    waiting.unregister(key.fileobj)
                    if not key.fileobj.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                        answered.add(key.data)
        return answered

    def _allow_many_sockets(self):
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
        self._cleanup.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))

    def _add_namespace(self, name):
        with _returning_home():
            _check(_libc.unshare(_CLONE_NEWNET))
            self._namespaces[name] = os.open(_OWN_NAMESPACE, os.O_RDONLY)
        self._cleanup.callback(os.close, self._namespaces[name])
        self.sysctl(name, "ipv6/conf/default/accept_dad", 0)  # Or addresses take a second to work.

    def _wire(self):
        switch = object()
        for name in (switch, *self.hosts):
            self._add_namespace(name)
        commands = ["link add switch up type bridge mcast_snooping 0"]
        for number, name in enumerate(self.hosts):
            far_end = f"peer name eth0 address {_mac(number)} netns {self.namespace(name)}"
            commands.append(f"link add port{number} up master switch type veth {far_end}")
        self.ip(switch, *commands)
        # All namespaces share one small table of discovered neighbours, which a large lab fills.
        neighbours = [
            f"neighbour add {address} lladdr {_mac(number)} dev eth0"
            for number, addresses in enumerate(self.hosts.values())
            for address in addresses
            if len(self.hosts) > _MAX_DISCOVERING
        ]
        for name, addresses in self.hosts.items():
            routes = "route add 0.0.0.0/0 dev eth0", "route add ::/0 dev eth0"
            self.ip(name, *_addressed("eth0", addresses), *routes, *neighbours)

    def _echo(self):
        while not self._closing.is_set():
            for key, _ in self._served.select(0.02):
                (host, port, is_listener), server = key.data, key.fileobj
                with suppress(OSError):  # A reset, or a rule that refuses the answer.
                    if is_listener:
                        peer, _ = server.accept()
                        self._served.register(peer, selectors.EVENT_READ, (host, port, False))
                    else:
                        self._repeat(server, host, port)

    def _repeat(self, server, host, port):
        data, sender = b"", None
        with suppress(ConnectionError, TimeoutError):
            data, sender = server.recvfrom(65535)
        self.heard.add((host, port, data))
        if server.type == socket.SOCK_DGRAM:
            server.sendto(data, sender)
        elif data:
            server.sendall(data)
        else:
            self._served.unregister(server)
            server.close()

    def _close_served(self):
        for key in list(self._served.get_map().values()):
            key.fileobj.close()
        self._served.close()


def echoes(client, seconds=PATIENCE, data=b"ping"):
    """Return whether a connected socket gets back what it sends."""
    client.settimeout(seconds)
    received = b""
    with suppress(OSError):
        client.sendall(data)
        while len(received) < len(data) and (part := client.recv(65535)):
            received += part
    return received == data


@contextmanager
def _returning_home():
    with Path(_OWN_NAMESPACE).open("rb") as home:
        try:
            yield
        finally:
            _check(_libc.setns(home.fileno(), _CLONE_NEWNET))


def _check(result):
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _mac(number):
    return f"02:00:00:00:{number // 256:02x}:{number % 256:02x}"


def _addressed(interface, addresses):
    # Without `nodad`, an IPv6 address cannot be bound until the kernel gets round to it.
    added = [f"address add {each} dev {interface}{' nodad' * (':' in each)}" for each in addresses]
    return ["link set lo up", f"link set {interface} up", *added]


def _socket(address, protocol):
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    kind = socket.SOCK_DGRAM if protocol == "udp" else socket.SOCK_STREAM
    made = socket.socket(family, kind)
    made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    made.setblocking(False)
    return made


def _destination(call):
    if call.address.startswith("fe80:"):
        return call.address, call.port, 0, socket.if_nametoindex("eth0")
    return call.address, call.port


def _start(client, call):
    """Begin a call, and return the event that will mean an answer."""
    if call.source_port:
        client.bind(("", call.source_port))
    with suppress(BlockingIOError, PermissionError):  # Under way, or dropped by the caller's rules.
        client.connect(_destination(call))
        client.send(repr(call).encode())
    return selectors.EVENT_READ if call.protocol == "udp" else selectors.EVENT_WRITE
