"""Every page here must also load with no error and no request: see `visit`."""

import json

import networkx as nx

import netcordon
from netcordon.report.page import Chart, Headline, Notice, Section, Table, plain, write_page
from tests.report.samples import SHOP, line, maintained, site, stream

MARKUP = [
    "</script><script>alert(1)</script><!--",
    '<img src=x onerror="alert(2)"><b>%{x}</b>',
    "{{ 7 * 7 }} &amp; <a href='x'>\u2028</a>",
]


def rows(page, title):
    found = page.locator(".list", has=page.locator("h4", has_text=title)).locator(".row")
    return found.evaluate_all("rows => rows.map(r => [...r.children].map(c => c.textContent))")


def find(page, text):
    page.fill(".search", "")
    page.keyboard.type(text)
    page.press(".search", "Enter")
    return page.text_content(".panel")


def labels(page):
    return set(page.locator(".frame text:not(.column)").all_text_contents())


def headlines(page):
    return page.locator(".headline .value").all_text_contents()


def test_slices_show_load_and_damage_over_the_run_and_at_one_moment(view):
    page = view(netcordon.place(line(), stream()))
    assert headlines(page) == ["75.0%", "85.7%", "0.821", "50.0%", "2"]
    assert rows(page, "Most loaded") == [["ber", "60.0%"], ["ham", "17.5%"], ["hub", "0.0%"]]
    by_load = page.inner_html(".frame svg")
    page.click("[value=damage]")
    assert rows(page, "Most damaging") == [["ber", "85.7%"], ["ham", "57.1%"], ["hub", "42.9%"]]
    assert page.inner_html(".frame svg") != by_load
    page.fill(".time", "3")
    assert rows(page, "Most damaging") == [["ber", "50.0%"], ["ham", "50.0%"], ["hub", "0.0%"]]
    assert [name for name, _ in rows(page, "Active slices")] == ["local", "late"]
    assert page.locator(".chart .scatterlayer .trace").count() == 5
    assert page.locator(".chart .bartext").all_text_contents() == ["1"]


def test_a_picked_slice_shows_its_way_and_a_picked_node_its_losses(view):
    page = view(netcordon.place(line(), stream()))
    find(page, "across")
    assert rows(page, "Hosts") == [["ber", "f0: 4 CPU"], ["ham", "f1: 2 CPU"]]
    assert rows(page, "Paths") == [["f0 ↔ f1: 5 Mbit/s", "ber → hub → ham"]]
    find(page, "local")
    assert labels(page) == {"ber"}
    page.click(".frame rect")
    assert rows(page, "Slices lost") == [["across", "passes through"]]
    page.hover(".frame rect")
    assert "takes down 42.9%" in page.text_content(".tip")

    page.fill(".search", "")
    page.select_option(".outcome", "Refused: cpu")
    page.click("button.row")
    assert "needs 9 CPU" in page.text_content(".panel .notice")
    assert page.text_content(".when") == "At time 2: 2 active"


def test_segments_show_trust_and_what_a_compromise_reaches(view):
    page = view(netcordon.segment(site(), [SHOP]), network=site(), services=[SHOP])
    assert headlines(page) == ["1 of 1", "5", "4", "4 of 4"]
    assert page.locator(".column").all_text_contents() == ["web (1)", "app (2)", "db (2)"]
    assert rows(page, "Least trusted")[0] == ["w1 → a2", "trust 0.7"]
    assert "may call 2 directly, and reaches 4 in all" in find(page, "w1")
    assert rows(page, "Reaches through") == [["d1", "db"], ["d2", "db"]]
    find(page, "a1")
    assert labels(page) == {"a1", "d1"}
    assert rows(page, "May be called by") == [["w1", "trust 0.9"]]


def test_a_maintained_plan_shows_what_changed(view):
    after, plan = maintained()
    page = view(plan, network=after, services=[SHOP])
    assert rows(page, "Removed") == [["a2", "no longer a provider"]]
    assert rows(page, "Added") == [["a3", "serves step 2 of shop"]]
    changed = page.locator(".card", has_text="What maintenance changed").locator("td")
    assert changed.all_text_contents() == ["shop", "a3", "a2 (not in the network)", "2", "2"]
    assert "a2" in labels(page)
    page.click("[value=trust]")
    assert "a2" not in labels(page)


def test_unserved_and_dropped_services_are_shown(view):
    lone = {"name": "dns", "steps": [{"type": "db"}]}
    old = netcordon.segment(site(), [SHOP, lone | {"name": "dropped"}])
    services = [SHOP | {"min_trust": 1}, lone]
    page = view(netcordon.maintain(site(), services, old), network=site(), services=services)
    assert "shop is not served" in page.text_content("section > .notice")
    assert "dropped (no longer a service)" in page.text_content("main")
    page.click("[value=trust]")
    assert labels(page) == set()
    page.select_option(".service", "dns")
    assert labels(page) == {"d1", "d2"}


def test_names_in_slices_stay_text(view, tmp_path):
    network = line(MARKUP) | {"graph": {"name": MARKUP[1]}}
    requests = stream(MARKUP[0], MARKUP[2])
    requests[0]["id"], requests[1]["id"] = f"slice {MARKUP[1]}", 2**60 + 1
    netcordon.write_placements(netcordon.place(network, requests), tmp_path)
    placements = tmp_path / "placements.jsonl"
    placements.write_text(placements.read_text().replace('"cpu"}', json.dumps(MARKUP[1]) + "}"))
    page = view(tmp_path, network=network, requests=requests)
    assert page.text_content("h2") == f"Slices on {MARKUP[1]}"
    assert page.locator(".chart").last.locator(".ytick").all_text_contents() == [MARKUP[1]]
    assert rows(page, "Slices")[1][0] == str(2**60 + 1)
    find(page, "slice <img")
    assert rows(page, "Paths")[0][1] == " → ".join(MARKUP)
    page.hover(".frame rect")
    assert page.text_content(".tip").startswith(MARKUP[1])
    assert page.locator("main img, main [href=x]").count() == 0


def test_names_in_segments_stay_text(view):
    names = ["__proto__", MARKUP[0]]
    network = {
        "nodes": [{"id": name, "type": MARKUP[1]} for name in (*names, MARKUP[2])],
        "trust": [{"source": names[0], "target": names[1], "trust": 1}],
    }
    services = [{"name": MARKUP[1], "steps": [{"type": MARKUP[1]}] * 2}]
    page = view(netcordon.segment(network, services), network=network, services=services)
    assert {name for name, _ in rows(page, "Widest reach")} == set(names)
    assert {MARKUP[1], MARKUP[2]} < set(page.locator("td").all_text_contents())
    assert MARKUP[1] in find(page, "__proto__")
    assert page.locator("main img, main [href=x]").count() == 0


def test_every_kind_of_block_keeps_text_as_it_is(visit, tmp_path):
    text = MARKUP[1]
    trace = {"type": "bar", "x": [1], "y": [2], "name": plain(text), "hovertemplate": plain(text)}
    chart = Chart({"data": [trace], "layout": {"showlegend": True}}, text, text)
    blocks = [text, Headline(text, text), Notice(text), Table([text], [[text]]), chart]
    write_page(tmp_path / "page.html", text, [Section(text, blocks)])
    page = visit(tmp_path / "page.html")
    page.hover(".nsewdrag")
    page.wait_for_selector(".hovertext")
    shown = "h1, h2, h3, main p, dt, .value, th, td, figcaption, .legendtext, .hovertext .nums"
    assert page.locator(shown).all_text_contents() == [text] * 12


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, tmp_path):
    path = tmp_path / "report.html"
    netcordon.write_report(netcordon.segment(site(), [SHOP]), path, network=site(), services=[SHOP])
    path.write_text(path.read_text("utf-8") + "<script>document.title = 'ran'</script>", "utf-8")
    with browser.new_page() as page:
        page.goto(path.as_uri())
        assert (page.title(), len(labels(page))) == ("netcordon report", 5)


def test_runs_with_one_node_or_no_requests_have_a_page(view):
    network = {"nodes": [{"id": "ber", "cpu": 1}]}
    page = view(netcordon.place(network, []))
    assert headlines(page)[0] == "0.0%"
    assert "0.0% of its 1 CPU" in find(page, "ber")


def test_a_thousand_nodes_stay_legible_and_zoom(view, tmp_path):
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(40, 25))
    network = netcordon.read_network(grid, cpu=80, bandwidth=200)
    result = netcordon.place(network, netcordon.generate_requests(500, rate=0.3), solver="greedy")
    page = view(result)
    assert page.locator(".frame circle").count() == 1000
    assert len(labels(page)) == 10 and page.locator(".row").count() < 50
    for _ in range(3):
        page.click("[title='Zoom in']")
    page.wait_for_selector(".frame circle:nth-of-type(100)", state="detached")
    assert len(labels(page)) > 10
    find(page, "499")
    assert [host for host, _ in rows(page, "Hosts")] == [
        str(host) for host in result.placements[499].hosts.values()
    ]
    page.wait_for_selector(".frame circle:nth-of-type(1000)", state="attached")
    assert (tmp_path / "report.html").stat().st_size < 6e6
