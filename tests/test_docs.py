"""The manual's commands and snippets work, and its links lead somewhere.

Only `netcordon` commands and Python are run here, never another program. The tests of the export
and the controller follow the steps that need hosts, a firewall or nginx.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import netcordon
from netcordon.cli import app
from tests.formats.test_virne import PHYSICAL, save

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)

CODE = re.compile(r"^```(\w*)\n(.*?)^```$|(?<=\n\n)((?: {4}[^\n]*\n)+)", re.MULTILINE | re.DOTALL)
SYNOPSIS = re.compile(r"\b(NETWORK|DIR)\b")
# These call other hosts, never end, or take minutes and have tests of their own.
ONLY_PARSED = re.compile(r"://|^netcordon (serve|enforce|reproduce|demo|train sirl --)")
SHORTER = {
    ("train", "sirl"): ["--episodes", "1", "--environments", "1", "--imitation", "0"],
    ("generate", "requests"): ["--count", "20"],
}


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """Enter a folder with the examples, and the files that the pages take for the reader's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "examples/edge-site", ".", dirs_exist_ok=True)
    shutil.copy(ROOT / "examples/shop/hosts.csv", ".")
    network = netcordon.read_network("network.json", cpu=0)
    netcordon.write_network(network, "network.json")
    netcordon.write_requests(netcordon.generate_requests(20), "requests.jsonl")
    save(tmp_path / "dataset")
    Path("Geant2012.gml").write_text(PHYSICAL)
    Path("ratings.csv").write_text("a,b,5\nb,a,4\n")
    Path("data.bin").write_bytes(b"1")
    Path("training.py").write_text("def train(data, seed):\n    return seed\n")


def parse(arguments):
    """Raise unless the command exists and takes these options."""
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context("netcordon", arguments)


@each_page
@pytest.mark.usefixtures("readers_files")
def test_commands_and_snippets_run(page, cli, monkeypatch):
    names = {}
    for language, fenced, indented in CODE.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(fenced, page.name, "exec"), names)
            continue
        for line in (fenced or indented).replace("\\\n", " ").splitlines():
            line = line.strip().removeprefix("$ ").removesuffix(" &")
            if not line.startswith(("netcordon ", "cd ", "mv ")) or "|" in line or "[" in line:
                continue
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(*arguments)
            elif program == "mv":
                shutil.move(*arguments)
            elif ONLY_PARSED.search(line) or SYNOPSIS.search(line):
                parse(arguments)
            else:
                outcome = cli(*arguments, *SHORTER.get(tuple(arguments[:2]), []))
                assert outcome.code == 0, f"{line}\n{outcome.err}"


def anchors(page):
    text = CODE.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_public_name_is_on_the_api_page():
    listed = re.findall(r"`(\w+)`", (ROOT / "docs/python.md").read_text(encoding="utf-8"))
    assert set(netcordon.__all__) <= set(listed)
