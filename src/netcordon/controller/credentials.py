"""Bearer tokens. Only their digests are stored, so a copy of the state file opens nothing."""

import hashlib
import secrets
import time
from typing import Literal, NamedTuple

from netcordon.controller.batches import Document
from netcordon.controller.changes import Change, patched
from netcordon.controller.errors import Conflict, NotFound, Refused
from netcordon.controller.site import Site
from netcordon.validation import Id

Role = Literal["admin", "reader", "node", "proxy"]


class Caller(NamedTuple):
    token: str
    """The token's public id."""
    role: Role
    node: str | None = None
    digest: str | None = None

    def is_valid(self, site: Site) -> bool:
        return self.digest is None or (self.digest,) in site.rows["token"]

    def __str__(self) -> str:
        return f"{self.role}{'' if self.node is None else f' {self.node!r}'} ({self.token})"


def new_secret() -> str:
    return f"ncd_{secrets.token_urlsafe(32)}"


def find_caller(site: Site, secret: bytes) -> Caller | None:
    # A lookup by digest tells nothing of a secret by its timing.
    token = site.rows["token"].get((digest := hashlib.sha256(secret).hexdigest(),))
    return Caller(token["id"], token["role"], token.get("node"), digest) if token else None


def issue_token(
    site: Site, secret: str, role: Role, node: Id | None = None, note: str | None = None
) -> Change:
    if node is None and role == "node":
        raise Refused("a node's token needs its 'node'")
    if node is not None and role not in ("node", "proxy"):
        raise Refused(f"a token of role {role!r} is for no one node; leave 'node' out")
    name = None if node is None else str(site.node_id(node))
    fields = {"id": secrets.token_hex(6), "role": role, "node": name, "note": note}
    token = patched({"created": time.time()}, fields)
    digest = hashlib.sha256(secret.encode()).hexdigest()
    return Change("issue token", token, {("token", (digest,)): token})


def revoke_token(site: Site, name: str) -> Change:
    keys = {token["id"]: key for key, token in site.rows["token"].items()}
    if name not in keys:  # Not repeated in the message, in case it is a secret given by mistake.
        raise NotFound("no token has that id")
    token = site.rows["token"][keys[name]]
    if admin_tokens(site) == [token]:
        raise Conflict("that is the last admin token; issue another first")
    return Change("revoke token", token, {("token", keys[name]): None}, revokes=True)


def admin_tokens(site: Site) -> list[Document]:
    return [token for token in site.rows["token"].values() if token["role"] == "admin"]


def replace_admin_tokens(site: Site, secret: str) -> Change:
    change, tokens = issue_token(site, secret, "admin"), site.rows["token"].items()
    old = {("token", key): None for key, token in tokens if token["role"] == "admin"}
    details = {**change.details, "revoked": [token["id"] for token in admin_tokens(site)]}
    return Change(change.action, details, old | change.writes)
