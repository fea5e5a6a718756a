"""Reading text within limits, and writing files whole or not at all."""

import hashlib
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from netcordon.errors import InputError

MAX_FILE_BYTES = 256 * 2**20

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    """Return a file's content, if it is within the limit."""
    try:
        with Path(path).open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            content = b"" if too_large else file.read(MAX_FILE_BYTES + 1)
        if too_large or len(content) > MAX_FILE_BYTES:  # A pipe has no size until it is read.
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        return content
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}; check the path") from None


def read_text(path: PathLike) -> tuple[str, str]:
    """Return a UTF-8 file's text and its SHA-256."""
    content = read_bytes(path)
    try:
        return content.decode("utf-8-sig"), hashlib.sha256(content).hexdigest()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def is_folder(path: PathLike) -> bool:
    """Return whether a path is a folder, leaving any other fault for `read_text` to explain."""
    return os.path.isdir(path)  # noqa: PTH112  (Path.is_dir raises on a name that is too long.)


class FolderReader:
    """Reads several files as one input, with one digest."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._digests: dict[str, str] = {}

    def read(self, path: Path) -> str:
        text, self._digests[path.relative_to(self._folder).as_posix()] = read_text(path)
        return text

    @property
    def digest(self) -> str:
        """The SHA-256 of what `sha256sum` prints for the files read, in order of name."""
        listing = "".join(f"{self._digests[name]}  {name}\n" for name in sorted(self._digests))
        return hashlib.sha256(os.fsencode(listing)).hexdigest()


def require_folder(folder: Path) -> None:
    """Raise an InputError now, and not after a long run, if a folder could not be written to."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is not a folder; choose another place to write to")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: cannot be written to; choose another place")


def write_files(contents: Mapping[Path, Iterable[str]], readable: bool = False) -> None:
    """Write each file's pieces of text. No file is replaced until all are safely on disk.

    With `readable`, a file that `read_text` would refuse for its size is not written.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, pieces in contents.items():
            target = path.resolve()  # Write through a symbolic link, not over it.
            if target.exists() and not target.is_file():
                raise InputError(f"{path}: is not a regular file; give the path of a file")
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{secrets.token_hex(8)}.part")
            # UTF-8 cannot hold a lone surrogate; its backslash form is also its JSON escape.
            with drafts[target].open(
                "x", encoding="utf-8", errors="backslashreplace", newline=""
            ) as file:
                if target.exists():
                    drafts[target].chmod(target.stat().st_mode | stat.S_IWUSR)
                file.writelines(pieces)
                file.flush()
                if readable and drafts[target].stat().st_size > MAX_FILE_BYTES:
                    raise InputError(
                        f"{path}: not written, as it would pass the limit of"
                        f" {MAX_FILE_BYTES >> 20} MB for reading it back; make it smaller"
                    )
        with ThreadPoolExecutor(32) as pool:  # Together, many files share one wait for the disk.
            list(pool.map(_sync, drafts.values()))
        for target in list(drafts):
            if target.exists():
                shutil.copymode(target, drafts[target])
            drafts[target].replace(target)
            del drafts[target]
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()


def _sync(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())
