"""Why the controller turns a call down. Each kind has its HTTP status."""

from netcordon.errors import InputError


class Refused(InputError):
    status = 400


class Unauthenticated(Refused):
    status = 401


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    status = 409


class TooLarge(Refused):
    status = 413


class TooFrequent(Refused):
    status = 429


class NotStored(Refused):
    """The state file could not be written."""

    status = 507
