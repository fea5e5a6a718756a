"""Commands do not wait for large libraries that their work has no use for."""

import subprocess
import sys
from pathlib import Path

import pytest

SITE = Path(__file__).parents[2] / "examples/edge-site"
INPUTS = SITE / "network.json", SITE / "services.yaml"


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "netcordon", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


@pytest.fixture
def plan(cli, tmp_path):
    assert cli("segment", *INPUTS, "--out", tmp_path / "plan.json").code == 0
    return tmp_path / "plan.json"


def test_help_needs_no_numerics():
    assert not {"numpy", "pydantic"} & imported_by("--help")


def test_cached_kernels_load_without_the_compiler_or_scipys_routines(plan):
    loaded = imported_by("maintain", *INPUTS, "--plan", plan, "--out", plan)
    assert "numba" in loaded
    assert not {"numba.np.linalg", "scipy.linalg", "scipy.special", "networkx", "torch"} & loaded


def test_a_report_from_files_needs_no_kernels(plan):
    assert "numba" not in imported_by("report", plan, "--out", plan.with_suffix(".html"))
