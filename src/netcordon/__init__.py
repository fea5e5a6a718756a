"""Decide where network services run and who may talk to whom.

Each name is imported on first use, so that a command waits only for what it needs. They are all
listed in `__init__.pyi`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
