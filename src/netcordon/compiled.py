"""The decorators that compile kernels, and the record arrays that kernels work on."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numba import njit, typeof, types
from numba.core import event
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])

# Kernels read a record's fields as attributes, which NumPy's type hints cannot express.
Record: TypeAlias = Any
Records: TypeAlias = Any


def layout(**fields: type) -> np.dtype[np.void]:
    """Return the type of a record with these fields."""
    return np.dtype(list(fields.items()), align=True)


def records(count: int, dtype: np.dtype[np.void]) -> Records:
    """Return zeroed records. Memory is committed only as they are used."""
    return np.zeros(count, dtype)


def kernel(function: F) -> F:
    """Compile a function that Python calls, and cache it on disk. It may not allocate arrays."""
    compiled = _compile(function, nogil=True)
    with suppress(RuntimeError):  # No folder can be written to, so each process compiles anew.
        compiled._cache = _FolderCache(function)
    return compiled  # type: ignore[no-any-return]


def can_cache() -> bool:
    """Return whether Numba has a folder to write to, without which each process compiles anew."""
    try:
        FunctionCache(can_cache)
    except RuntimeError:
        return False
    return True


def inner(function: F, forceinline: bool = False) -> F:
    """Compile a function that only kernels call. It is cached as a part of them."""
    compiled = _compile(function, no_cpython_wrapper=True, forceinline=forceinline)
    specialise = compiled.get_call_template

    # Numba would otherwise compile it again for each integer width and each constant argument.
    def specialise_once(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        widened = [types.int64 if isinstance(kind, types.Integer) else kind for kind in arguments]
        return specialise(widened, keywords)

    compiled.get_call_template = specialise_once
    return compiled  # type: ignore[no-any-return]


def inline(function: F) -> F:
    """Like `inner`, for a function so small or so hot that a call would cost more than its work."""
    return inner(function, forceinline=True)


def compile_for(function: F, *arguments: Any) -> F:
    """Load or compile a kernel for arguments like these, without running it.

    The function returned skips Numba's inspection of its arguments, which takes microseconds, so
    it must only ever be given arguments of these very types.
    """
    return function.compile(tuple(map(typeof, arguments)))  # type: ignore[attr-defined, no-any-return]


@contextmanager
def on_first_compile(announce: Callable[[], object]) -> Iterator[None]:
    """Call `announce` once if, within the block, a kernel is not in the cache."""

    class Announcer(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                announce()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


def _compile(function: Callable[..., Any], **options: bool) -> Any:
    # With Numba's runtime on, every call counts references to every array in its arguments,
    # which costs more than most kernels' work.
    return njit(function, _nrt=False, no_cfunc_wrapper=True, error_model="numpy", **options)


class _FolderCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, which alone would go stale when a kernel's callee changes in another file."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        folder = Path(inspect.getfile(self._py_func)).parent
        return (*super()._index_key(signature, codegen), _source_digest(folder))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy's BLAS, which takes longer than a
        # small run. Code that has no need of its runtime loads without them.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _source_digest(folder: Path) -> str:
    sources = [Path(__file__), Path(__file__).with_name("heap.py"), *sorted(folder.glob("*.py"))]
    # A subpackage's kernels may call those of the package that it is in.
    sources += sorted(folder.parent.parent.glob("kernels/*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
