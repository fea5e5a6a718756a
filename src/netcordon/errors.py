"""The errors that netcordon raises on purpose."""


class InputError(ValueError):
    """A file, value or option is wrong. The message says where, and how to fix it."""


class Violation(Exception):
    """A result under verification breaks a rule."""
