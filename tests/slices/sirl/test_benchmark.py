import netcordon
from benchmarks.sirl import main


def test_every_part_is_printed_as_a_table(tmp_path, capsys):
    netcordon.write_network(netcordon.waxman(30), tmp_path / "tiny/network.json")
    netcordon.write_requests(netcordon.generate_requests(9), tmp_path / "tiny/requests.jsonl")
    main([str(tmp_path), "--quick"])
    printed = capsys.readouterr().out
    assert printed.count("## ") == 5
    assert "| tiny | sirl-plus | 100.0 |" in printed
