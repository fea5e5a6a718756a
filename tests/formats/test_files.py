import hashlib

import pytest

from netcordon.errors import InputError
from netcordon.formats import files
from netcordon.formats.files import read_text, write_files


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.txt"
    path.write_text("old")
    return path


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_byte_order_mark_is_dropped_but_counts_in_the_digest(old):
    old.write_bytes(b"\xef\xbb\xbf{}")
    assert read_text(old) == ("{}", hashlib.sha256(old.read_bytes()).hexdigest())


def test_another_encoding_is_refused_with_its_line(old):
    old.write_bytes("ok\nköln".encode("cp1252"))
    with pytest.raises(InputError, match="line 2: not UTF-8"):
        read_text(old)


@pytest.mark.parametrize("name", ["absent", "."])
def test_a_missing_file_or_a_folder_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot be read"):
        read_text(tmp_path / name)


def test_a_file_over_the_limit_is_neither_read_nor_written(old, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2)
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(old)
    with pytest.raises(InputError, match="not written"):
        write_files({old: ["new"]}, readable=True)
    assert contents(old.parent) == {"old.txt": "old"}


def test_an_interruption_in_the_second_file_leaves_the_first_whole(old):
    def interrupted():
        yield "half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_files({old: ["new"], old.with_name("second.txt"): interrupted()})
    assert contents(old.parent) == {"old.txt": "old"}


def test_a_path_that_cannot_be_a_file_is_refused(old):
    with pytest.raises(InputError, match="not a regular file"):
        write_files({old.parent: ["new"]})
    with pytest.raises(InputError, match="cannot be written"):
        write_files({old / "inside": ["new"]})


def test_writing_follows_a_link_and_keeps_the_mode(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old)
    write_files({link: ["ne", "w"]})
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o600)
