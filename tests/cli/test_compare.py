import os
import signal
import subprocess
import sys

import yaml

from tests.experiments.kit import FIRST_FIT, TINY, has_ended, waiting_processes


def write_study(folder, solver):
    (folder / "mine.py").write_text(FIRST_FIT)
    study = {"scenarios": [TINY], "solvers": [solver], "seeds": 4}
    (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    return folder / "study.yaml"


def test_ctrl_c_loses_only_the_run_in_flight(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GATE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    arguments = ["compare", write_study(tmp_path, "mine:waits"), "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "netcordon", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background would hand down its indifference to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            _, worker = waiting_processes(tmp_path)
            os.killpg(process.pid, signal.SIGINT)
            message = process.communicate(timeout=100)[1]
        finally:
            process.kill()
    assert process.returncode == 130 and has_ended(worker)
    assert "the same command resumes" in message and "Traceback" not in message

    (tmp_path / "open").touch()
    resumed = cli(*arguments)
    assert resumed.code == 0 and "Verified 4 of 4 runs, 2 of them earlier" in resumed.out
    assert (tmp_path / "out" / "study" / "summary.md").read_text() in resumed.out


def test_a_failed_run_is_listed_and_sets_the_exit_code(cli, tmp_path):
    done = cli("compare", write_study(tmp_path, "mine.py:raises"), "--out", tmp_path, "--jobs", 1)
    assert done.code == 1 and "Verified 3 of 4 runs" in done.out
    assert "failed: scenario waxman, solver raises, seed 0: ZeroDivisionError" in done.err


def test_bad_input_gives_its_line(cli, tmp_path):
    study = write_study(tmp_path, "gready")
    line = study.read_text().splitlines().index("- gready") + 1
    done = cli("compare", study, "--out", tmp_path / "out")
    assert done.code == 2
    assert f"study.yaml, line {line}: unknown solver 'gready'; did you mean 'greedy'?" in done.err
