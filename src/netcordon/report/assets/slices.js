"use strict";

/** The network and its slices. A moment is an arrival's position; -1 stands for all of them. */
class Run {
  constructor(data) {
    const quarantined = new Set(data.quarantined);
    const top = largest(data.places.map(([, y]) => y));
    this.nodes = data.names.map((id, at) => {
      const [label, [x, y]] = [data.labels[at], data.places[at]];
      const name = label && label !== id ? `${label} (${id})` : id;
      return {
        name,
        x,
        y: top - y,
        capacity: data.cpu[at],
        quarantined: quarantined.has(at),
        to: new Map(),
      };
    });
    this.links = data.links.map(([from, to], at) => {
      const link = { a: this.nodes[from], b: this.nodes[to], capacity: data.bandwidth[at] };
      link.a.to.set(link.b, link);
      link.b.to.set(link.a, link);
      return link;
    });
    this.slices = data.slices.map(
      ([id, arrival, lifetime, until, functions, links, cause, reason], from) => {
        const slice = { id, arrival, lifetime, from, until, cause, reason };
        slice.functions = functions.map(([name, cpu, host]) => ({
          name,
          cpu,
          host: this.nodes[host],
        }));
        slice.links = links.map(([a, b, bandwidth, visits = []]) => {
          const path = visits.map((at) => this.nodes[at]);
          const hops = path.slice(1).map((node, hop) => node.to.get(path[hop]));
          return { name: `${functions[a][0]} ↔ ${functions[b][0]}`, bandwidth, path, hops };
        });
        slice.hosts = cause ? [] : slice.functions.map(({ host }) => host);
        slice.nodes = [...new Set([...slice.hosts, ...slice.links.flatMap(({ path }) => path)])];
        return slice;
      },
    );
  }

  activeAt(moment) {
    return this.slices.filter(({ from, until }) => from <= moment && moment < until);
  }

  /** Set each node's and link's load, and each node's damage, as arrivals find them. */
  measure(moment) {
    const whole = moment < 0;
    for (const item of [...this.nodes, ...this.links]) item.used = item.lost = 0;
    let seen = 0;
    for (const slice of whole ? this.slices : this.activeAt(moment)) {
      if (slice.cause) continue;
      const weight = whole ? (slice.until - slice.from) / this.slices.length : 1;
      seen += weight;
      for (const node of slice.nodes) node.lost += weight;
      for (const { host, cpu } of slice.functions) host.used += weight * cpu;
      for (const { hops, bandwidth } of slice.links)
        for (const link of hops) link.used += weight * bandwidth;
    }
    for (const item of [...this.nodes, ...this.links]) item.load = item.used / (item.capacity || 1);
    for (const node of this.nodes) node.damage = node.lost / (seen || 1);
  }

  /** Return the first moment at which the most slices depend on a node. */
  busiestFor(node) {
    const changes = new Int32Array(this.slices.length + 1);
    for (const { nodes, from, until } of this.slices) {
      if (!nodes.includes(node)) continue;
      changes[from] += 1;
      changes[until] -= 1;
    }
    for (let at = 1; at < changes.length; at++) changes[at] += changes[at - 1];
    return changes.indexOf(largest(changes));
  }
}

explore("slices", (part, data) => {
  const [HOST, PATH, FLOODED, SHUT] = ["#0072b2", "#56b4e9", "#c2410c", "#1e293b"];
  const SCALES = {
    load: ramp("#e3eef8", "#9ecae1", "#3182bd", "#08306b"),
    damage: ramp("#fff7ec", "#fdbb84", "#e34a33", "#7f0000"),
  };
  const COLOURED_LINKS = 250;
  const run = new Run(data);
  const state = { mode: "load", moment: -1, picked: null };
  const pick = (picked) => () => update({ picked });
  const graph = new Graph(part("frame"), pick(null));
  const outcomeOf = ({ cause }) => (cause ? `Refused: ${cause}` : "Accepted");
  const timeOf = (moment) => `time ${number(run.slices[moment].arrival)}`;
  // Links thin out as they grow in number, or they would hide the nodes.
  const thin = Math.max(0.2, Math.min(1, Math.sqrt(150 / run.links.length)));

  for (const node of run.nodes) {
    node.square = !node.capacity || node.quarantined;
    node.pick = pick(node);
    node.tip = () => [node.name, ...factsOf(node)].join("\n");
  }
  for (const link of run.links) {
    link.tip = () =>
      `${link.a.name} – ${link.b.name}\n${percent(link.load)} of ${number(link.capacity)} Mbit/s in use`;
  }

  function factsOf(node) {
    if (node.quarantined) return ["Quarantined: it hosts and carries nothing."];
    return [
      node.capacity
        ? `${percent(node.load)} of its ${number(node.capacity)} CPU is in use.`
        : "It has no CPU.",
      `Flooding it takes down ${percent(node.damage)} of active slices.`,
    ];
  }

  function paintMeasures() {
    const { mode } = state;
    const colour = SCALES[mode];
    const most = largest([...run.nodes, ...run.links].map((item) => item[mode] ?? 0));
    // Load has one scale at every moment, so that dragging through time compares like with like.
    const tick = 10 ** Math.floor(Math.log10(most || 1)) / 2;
    const top =
      measured >= 0 && mode === "load" ? 1 : Math.min(1, Math.ceil(most / tick) * tick) || 1;
    for (const node of run.nodes) {
      const paint = node.quarantined ? SHUT : colour(node[mode] / top);
      Object.assign(node, { colour: paint, rank: node[mode], label: node.name, ring: null });
    }
    // Damage is a matter of nodes, and more coloured links than a few hundred would hide them.
    const used = mode === "load" ? run.links.filter(({ load }) => load > 0) : [];
    for (const link of run.links)
      Object.assign(link, { colour: FAINT, rank: 0, width: 1.5 * thin });
    for (const link of used.sort((a, b) => b.load - a.load).slice(0, COLOURED_LINKS)) {
      const share = Math.ceil((12 * link.load) / top) / 12;
      Object.assign(link, { colour: colour(share), rank: share, width: thin * (1.2 + 3 * share) });
    }
    const title = mode === "load" ? "CPU and bandwidth in use" : "Active slices lost if flooded";
    return [
      colour.key(title, "0%", `${number(100 * top)}%`),
      run.nodes.some((node) => !node.capacity) && swatch("white", "No CPU", "square"),
      data.quarantined.length > 0 && swatch(SHUT, "Quarantined", "square"),
      used.length > COLOURED_LINKS &&
        swatch(FAINT, `Links below the busiest ${COLOURED_LINKS}`, "line"),
    ];
  }

  function paintSlices(slices, flooded) {
    for (const node of run.nodes)
      Object.assign(node, { colour: FAINT, rank: 0, label: null, ring: null });
    for (const link of run.links) Object.assign(link, { colour: FAINT, rank: 0, width: thin });
    const width = slices.length > 5 ? 1.5 : 3;
    for (const { nodes, links } of slices) {
      for (const node of nodes) Object.assign(node, { colour: "white", rank: 1, label: node.name });
      for (const link of links.flatMap(({ hops }) => hops))
        Object.assign(link, { colour: PATH, rank: 1, width });
    }
    for (const host of slices.flatMap(({ hosts }) => hosts)) {
      Object.assign(host, { colour: HOST, rank: 2, ring: flooded ? null : HOST });
    }
    if (flooded)
      Object.assign(flooded, { colour: FLOODED, ring: FLOODED, rank: 3, label: flooded.name });
    return [
      flooded && swatch(FLOODED, "Flooded"),
      swatch(HOST, "Host"),
      swatch("white", "Passed through"),
      swatch(PATH, "Path", "line"),
    ];
  }

  function overview() {
    const [query, outcome] = [part("search").value, part("outcome").value];
    const listed = (state.moment < 0 || query ? run.slices : run.activeAt(state.moment)).filter(
      (slice) => !outcome || outcomeOf(slice) === outcome,
    );
    const slices = matching(listed, query, ({ id }) => id);
    const ranked = run.nodes.toSorted((a, b) => b[state.mode] - a[state.mode]);
    const nodes = outcome ? [] : matching(ranked, query, ({ name }) => name);
    const nodesTitle = query
      ? "Nodes"
      : state.mode === "load"
        ? "Most loaded nodes"
        : "Most damaging nodes";
    const lists = [
      list(nodesTitle, nodes, (node) => [node.name, percent(node[state.mode]), node.pick], 5),
      list(state.moment < 0 || query ? "Slices" : "Active slices", slices, (slice) => [
        slice.id,
        outcomeOf(slice),
        pick(slice),
      ]),
    ];
    if (query && slices[0]?.id === query) lists.reverse();
    return nodes.length + slices.length
      ? lists
      : [html("p", { class: "hint" }, "Nothing matches.")];
  }

  function aboutSlice(slice) {
    const route = ({ path }) => path.map(({ name }) => name).join(" → ");
    return [
      panelHead(`Slice ${slice.id}`, pick(null)),
      html(
        "p",
        {},
        `${outcomeOf(slice)}. Arrival ${number(slice.arrival)}, lifetime ${number(slice.lifetime)}.`,
      ),
      slice.reason && html("p", { class: "notice" }, slice.reason),
      list("Hosts", slice.functions, ({ name, cpu, host }) => [
        host?.name ?? "No host",
        `${name}: ${number(cpu)} CPU`,
        host?.pick,
      ]),
      list("Paths", slice.links, (link) => [
        `${link.name}: ${number(link.bandwidth)} Mbit/s`,
        route(link),
      ]),
    ];
  }

  function aboutNode(node, moment, active, lost) {
    const use = (slice) => [
      slice.id,
      slice.hosts.includes(node) ? "hosted here" : "passes through",
      pick(slice),
    ];
    const when = state.moment < 0 ? "The map shows its busiest moment: at" : "At";
    return [
      panelHead(node.name, pick(null)),
      html(
        "p",
        { class: "hint" },
        state.moment < 0 ? "Over the whole run" : `At ${timeOf(moment)}`,
      ),
      html("p", {}, factsOf(node).join(" ")),
      lost.length > 0 &&
        html(
          "p",
          {},
          `${when} ${timeOf(moment)}, ${number(lost.length)} of ${count(active.length, "slice")} would be lost.`,
        ),
      list("Slices lost", lost, use),
    ];
  }

  /** Paint the scene for what is picked, and return its key and its panel. */
  function present({ picked, moment }) {
    if (!picked) return [paintMeasures(), overview()];
    if (picked.cause) return [paintMeasures(), aboutSlice(picked)];
    if (picked.functions) return [paintSlices([picked]), aboutSlice(picked)];
    if (moment < 0) moment = run.busiestFor(picked);
    const active = run.activeAt(moment);
    const lost = active.filter(({ nodes }) => nodes.includes(picked));
    return [paintSlices(lost, picked), aboutNode(picked, moment, active, lost)];
  }

  let measured = null;
  function update(changes) {
    Object.assign(state, changes);
    // A refused slice went nowhere, so the map shows the network that turned it away.
    const moment = state.picked?.cause ? state.picked.from : state.moment;
    if (moment !== measured) run.measure((measured = moment));
    const [key, panel] = present(state);
    press(part("modes"), state.mode);
    part("time").value = moment;
    part("when").textContent =
      moment < 0
        ? "Whole run; drag for a moment"
        : `At ${timeOf(moment)}: ${number(run.activeAt(moment).length)} active`;
    show(part("key"), key);
    show(part("panel"), panel);
    part("panel").scrollTop = 0;
    graph.show(run.nodes, run.links);
    if (changes.picked) graph.reveal(changes.picked.nodes ?? [changes.picked]);
  }

  const outcomes = [...new Set(run.slices.map(outcomeOf))].sort();
  show(
    part("outcome"),
    new Option("All slices", ""),
    outcomes.map((text) => new Option(text, text)),
  );
  part("outcome").onchange = pick(null);
  part("placed").textContent = data.placedHow;
  part("time").max = run.slices.length - 1;
  part("time").oninput = ({ target }) =>
    update({ moment: +target.value, picked: state.picked?.cause ? null : state.picked });
  for (const button of part("modes").children)
    button.onclick = () => update({ mode: button.value, picked: null });
  searchWith(part("search"), part("panel"), () =>
    state.picked ? update({ picked: null }) : show(part("panel"), overview()),
  );
  update({});
});
