"""Checks on where a file is to go, made before a long solve and not after it."""

import os
from pathlib import Path

from netcordon.errors import InputError
from netcordon.formats.csv_network import FOLDER_FILES
from netcordon.formats.files import PathLike, is_folder, require_folder

_PAGE_OPENING = b"<!doctype html"


def require_file(path: PathLike, *others: PathLike) -> None:
    """Raise an InputError if a file cannot go to `path`, or would clash with one of `others`."""
    # Not Path's own tests, which raise on a name that is too long or a folder that is closed.
    exists, target = os.path.exists(path), Path(os.path.realpath(path))  # noqa: PTH110
    if exists and not Path(path).is_file():
        raise InputError(f"{path}: is not a regular file; give the path of a file")
    for other in others:
        is_same = exists and os.path.exists(other) and target.samefile(other)  # noqa: PTH110
        place = Path(os.path.realpath(other))
        is_part = target.parent == place and target.name.lower() in FOLDER_FILES
        if is_same or (is_part and is_folder(place)) or place.is_relative_to(target):
            raise InputError(f"{path}: is also an input or a result; choose another path")
    require_folder(target.parent)


def require_tables(folder: Path, *others: PathLike) -> None:
    """Do the same for each file that a network's folder may hold."""
    for name in FOLDER_FILES:
        require_file(folder / name, *others)


def require_page(path: PathLike, *others: PathLike) -> None:
    """Do the same for a report, which may replace nothing but a page.

    That also protects inputs that no one names, such as the tables in a network's folder.
    """
    require_file(path, *others)
    if Path(path).suffix.lower() in (".html", ".htm"):
        return
    try:
        with Path(path).open("rb") as file:
            opening = file.read(len(_PAGE_OPENING)).lower()
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    if opening not in (b"", _PAGE_OPENING):
        raise InputError(
            f"{path}: is not a page, so it is not replaced; give a path ending in .html"
        )
