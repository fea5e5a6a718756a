import re

from benchmarks.breadth import main


def test_the_chosen_features_are_timed_as_commands_and_as_calls(capsys):
    main(["--quick", "--parts", "start", "files", "--only", "GraphML"])
    printed, cell = capsys.readouterr().out, r" [\d.]+ m?s, \d+ \|"
    assert re.search(rf"^\| `--help` \|{cell}$", printed, re.MULTILINE)
    assert len(re.findall(rf"GraphML .*? \|{cell * 2}$", printed, re.MULTILINE)) == 2
