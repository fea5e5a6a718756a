import json

import netcordon
from benchmarks.segments import busiest, extra_links, main
from tests.segments.sites import plan, segment, service, site

LINKS = ["a1 b1", "a2 b1", "b1 c1", "a2 b2", "b2 c1"]
OLD = netcordon.read_plan(plan(segment("a1 a2 | b1 b2 | c1", LINKS)))


def test_the_busiest_provider_is_on_the_most_chains():
    assert busiest(OLD)[0] == "c1"


def test_links_that_lost_their_trust_or_their_chain_are_not_extra():
    network = site(dict.fromkeys([*LINKS[:4], "b1 c2"], 0.9))
    new = netcordon.read_plan(plan(segment("a1 | b1 | c1 c2", ["a1 b1", "b1 c1", "b1 c2"])))
    assert extra_links(network, {"services": [service()]}, OLD, new) == 2


def test_the_chosen_parts_are_printed_as_tables(tmp_path, capsys):
    netcordon.write_network(netcordon.trust_network(30), tmp_path / "n30-0.json")
    (tmp_path / "services.json").write_text(json.dumps({"services": [netcordon.video_service()]}))
    (tmp_path / "best.json").write_text(json.dumps({"n30-0": {"utility": 100}}))
    main([str(tmp_path), "--quick", "--parts", "cases", "maintain"])
    printed = capsys.readouterr().out
    assert printed.count("## ") == 2 and "| 30 | 1 |" in printed and "| Step added |" in printed
