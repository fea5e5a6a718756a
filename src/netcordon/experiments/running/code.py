"""A function that can be sent to a machine that does not have its source."""

import importlib
import importlib.util
import linecache
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from netcordon.errors import InputError
from netcordon.experiments.running.digests import Digested, fingerprint
from netcordon.experiments.running.sources import collect_sources, module_file
from netcordon.validation import suggest

_INSTALL_FOLDERS = {"site-packages", "dist-packages"}


class Code(Digested):
    """A function or class, with the user's source files that it imports.

    It is given as itself, as `module:name`, or as `file.py:name`, where `:name` may be left out if
    it is the file's own. Files and modules are looked for in `folder` first.

    An installed package may hold compiled parts, so it is not sent; each worker must have the same.
    """

    def __init__(self, function: str | Callable[..., Any], folder: Path | None = None) -> None:
        if not isinstance(function, str):
            function, folder = _import_path(function), None
        self.given = function
        place, _, self.name = function.rpartition(":")
        if function.endswith(".py"):
            place, self.name = function, Path(function).stem
        self.module, root = _locate(place, folder)
        self._is_installed = root is not None and root.name in _INSTALL_FOLDERS
        self._sources = collect_sources(root, self.module, self._is_installed) if root else {}
        self.digest = fingerprint((self.module, self.name, self._sources))

    @contextmanager
    def loaded(self) -> Iterator[Any]:
        """Yield the function. Sent files are imported afresh, so no run sees another's state."""
        if self._is_installed and Code(f"{self.module}:{self.name}").digest != self.digest:
            raise InputError(f"{self.given}: this machine has another version of its package")
        if self._is_installed or not self._sources:
            yield self._import()
        else:
            with _importable(self._sources):
                yield self._import()

    def _import(self) -> Any:
        try:
            module = importlib.import_module(self.module)
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"{self.given} cannot be imported ({cause})") from error
        try:
            found = reduce(getattr, self.name.split("."), module)
        except AttributeError:
            own = [k for k, v in vars(module).items() if getattr(v, "__module__", 0) == self.module]
            fix = suggest(self.name, own) or (f"; it has {', '.join(own)}" if own else "")
            raise InputError(f"{self.given}: the module has no {self.name!r}{fix}") from None
        if not callable(found):
            raise InputError(f"{self.given} is not a function or a class")
        return found


def _import_path(function: Callable[..., Any]) -> str:
    module, name = getattr(function, "__module__", ""), getattr(function, "__qualname__", "<>")
    if module == "__main__" or "<" in name or hasattr(function, "__self__"):
        raise InputError(
            f"{function!r} cannot be sent to other processes; define it at the top level of a"
            " module other than the running script"
        )
    return f"{module}:{name}"


def _locate(place: str, folder: Path | None) -> tuple[str, Path | None]:
    """Return a module's name, and the folder that it is imported from unless it is no user's."""
    if place.endswith(".py"):
        path = (folder or Path()) / place
        if not path.is_file():
            fix = suggest(path.name, (other.name for other in path.parent.glob("*.py")))
            raise InputError(f"{path}: no such file{fix}")
        if "." in path.stem or path.stem in {"netcordon", *sys.stdlib_module_names}:
            raise InputError(f"{path}: Python cannot import a file of this name; rename it")
        return path.stem, path.parent
    if not all(part.isidentifier() for part in place.split(".")):
        raise InputError(f"{place!r} is not a module; write module:function or file.py:function")
    top = place.partition(".")[0]
    if top == "netcordon" or top in sys.stdlib_module_names:
        return place, None
    if folder and module_file(folder, place):
        return place, folder
    try:
        spec = importlib.util.find_spec(top)
    except ValueError:
        spec = None
    if spec is None:
        raise InputError(f"no module {top!r} is beside the experiment, installed or on PYTHONPATH")
    for home in spec.submodule_search_locations or [str(spec.origin)]:
        if module_file(Path(home).parent, place):
            return place, Path(home).parent
    raise InputError(f"module {place!r} has no source file; check its name")


@contextmanager
def _importable(sources: dict[str, bytes]) -> Iterator[None]:
    """Make these files importable, in place of any modules of the same names."""
    tops = {name.partition("/")[0].removesuffix(".py") for name in sources}

    def unload() -> dict[str, Any]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in tops]
        return {name: sys.modules.pop(name) for name in names}

    with TemporaryDirectory(prefix="netcordon-") as folder:
        for name, source in sources.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(source)
        hidden = unload()
        sys.path.insert(0, folder)
        try:
            yield
        except BaseException:
            for name in sources:  # So that the traceback can quote them once they are gone.
                path = str(Path(folder, name))
                # With no time of change, an entry is never checked against the disk.
                linecache.cache[path] = (0, None, linecache.getlines(path), path)
            raise
        finally:
            sys.path.remove(folder)
            sys.path_importer_cache.pop(folder, None)
            unload()
            sys.modules.update(hidden)
