"use strict";

explore("segments", (part, data) => {
  const STATES = { kept: "#94a3b8", added: "#009e73", removed: "#d55e00" };
  const [PROVIDER, COMPROMISED, DIRECT, ONWARD] = ["#334155", "#7f0000", "#e34a33", "#fdbb84"];
  const trustColour = ramp("#e9b949", "#5ab4ac", "#08519c");
  const providers = new Map(
    data.providers.map(([name, type, role, direct, onward]) => [
      name,
      { name, type, role, direct, onward },
    ]),
  );
  const services = data.services.map(build);
  const first =
    services.find(({ edits }) => edits) ?? services.find(({ reason }) => !reason) ?? services[0];
  const state = { service: first, mode: first.edits ? "changes" : "trust", picked: null };
  const graph = new Graph(part("frame"), () => update({ picked: null }));
  const trustOf = ({ trust }) => (trust === null ? "no trust listed" : `trust ${number(trust)}`);

  function build(service) {
    const last = service.columns.length - 1;
    service.nodes = service.columns.flatMap((members, column) =>
      members.map(([name, state]) => {
        if (!providers.has(name)) providers.set(name, { name, role: "no longer a provider" });
        const provider = providers.get(name);
        const node = {
          provider,
          state,
          column,
          x: last ? column / last : 0.5,
          calls: [],
          callers: [],
        };
        if (state !== "removed") Object.assign(provider, { service, node });
        node.side = column === last ? "right" : column ? "above" : "left";
        node.pick = () => pick(provider);
        node.tip = () => `${name}${state === "kept" ? "" : ` (${state})`}\n${summaryOf(provider)}`;
        return node;
      }),
    );
    service.links = service.links.map(([a, b, trust, state]) => {
      const link = { a: service.nodes[a], b: service.nodes[b], trust, state };
      link.tip = () =>
        `${link.a.provider.name} → ${link.b.provider.name}\n${trustOf(link)}${state === "kept" ? "" : `, ${state}`}`;
      if (state !== "removed") {
        link.a.calls.push(link);
        link.b.callers.push(link);
      }
      return link;
    });
    return service;
  }

  function pick(provider) {
    update({ picked: provider, service: provider.service ?? state.service });
  }

  function summaryOf({ role, node, direct, onward }) {
    if (!node) return `${role[0].toUpperCase()}${role.slice(1)}.`;
    return `If compromised, it may call ${number(direct)} directly, and reaches ${number(onward)} in all.`;
  }

  /** Return the nodes and links to draw, with each column's nodes spread down it. */
  function arrange(service, withRemoved) {
    const isShown = (item) => withRemoved || item.state !== "removed";
    const nodes = service.nodes.filter(isShown);
    const titles = service.columns.map((_, column) => {
      const members = nodes.filter((node) => node.column === column);
      members.forEach((node, rank) => (node.y = (rank + 0.5) / members.length));
      const present = members.filter(({ state }) => state !== "removed").length;
      if (column < service.steps.length) return `${service.steps[column]} (${number(present)})`;
      return withRemoved ? "step unknown" : "";
    });
    return [nodes, service.links.filter(isShown), titles];
  }

  const widthFor = (links) => Math.max(0.3, Math.min(2.5, 14 / Math.sqrt(links.length)));

  function paintTrust(nodes, links) {
    const { minTrust } = state.service;
    const width = widthFor(links);
    for (const node of nodes) Object.assign(node, { colour: PROVIDER, rank: node.provider.onward });
    for (const link of links) {
      const colour = trustColour((link.trust - minTrust) / (1 - minTrust || 1));
      Object.assign(link, { colour, width, rank: -link.trust }); // The weakest are on top.
    }
    return [trustColour.key("Trust", `${number(minTrust)} (min_trust)`, "1")];
  }

  function paintChanges(nodes, links) {
    const bold = widthFor(links.filter(({ state }) => state !== "kept"));
    for (const node of nodes) {
      const changed = node.state !== "kept";
      Object.assign(node, {
        colour: STATES[node.state],
        rank: +changed,
        ring: changed && STATES[node.state],
      });
      if (node.state === "removed") node.colour = "white";
    }
    for (const link of links) {
      const style =
        link.state === "kept"
          ? { colour: "#c5cedb", width: widthFor(links), rank: 0 }
          : { colour: STATES[link.state], width: bold, rank: 1 };
      Object.assign(link, style, { dashed: link.state === "removed" });
    }
    return [
      swatch(STATES.kept, "Kept"),
      swatch(STATES.added, "Added"),
      swatch("white", "Removed", "hollow"),
    ];
  }

  /** Return a node, then those that it may call, then all that those lead to. */
  function reachOf(start) {
    const reached = new Set([start]);
    for (const node of reached) for (const { b } of node.calls) reached.add(b);
    return [...reached];
  }

  function paintReach(nodes, links, start) {
    for (const node of nodes) Object.assign(node, { colour: FAINT, rank: 0, label: null });
    for (const link of links)
      Object.assign(link, { colour: FAINT, rank: 0, width: widthFor(links) / 1.5 });
    const reached = reachOf(start);
    const width = widthFor(reached.flatMap(({ calls }) => calls));
    for (const node of reached) {
      const [colour, rank] = node === start ? [DIRECT, 2] : [ONWARD, 1];
      for (const link of node.calls) {
        Object.assign(link, { colour, rank, width: width * rank ** 0.5 });
        Object.assign(link.b, { colour, rank, label: link.b.provider.name });
      }
    }
    Object.assign(start, {
      colour: COMPROMISED,
      ring: COMPROMISED,
      rank: 3,
      label: start.provider.name,
    });
    return [
      swatch(COMPROMISED, "Compromised"),
      swatch(DIRECT, "Called directly"),
      swatch(ONWARD, "Reached if those fall too"),
    ];
  }

  function overview() {
    const query = part("search").value;
    const row = (detail) => (provider) => [provider.name, detail(provider), () => pick(provider)];
    if (query) {
      const found = matching([...providers.values()], query, ({ name }) => name);
      return (
        list(
          "Providers",
          found,
          row(({ service }) => service?.name ?? "in no segment"),
        ) ?? html("p", { class: "hint" }, "Nothing matches.")
      );
    }
    const { nodes, links, reason } = state.service;
    const whose = (wanted) =>
      nodes.filter((node) => wanted.includes(node.state)).map(({ provider }) => provider);
    const serving = whose(["kept", "added"]).sort((a, b) => b.onward - a.onward);
    const weakest = links
      .filter((link) => link.state !== "removed")
      .sort((a, b) => a.trust - b.trust);
    return [
      reason && html("p", { class: "notice" }, `Not served: ${reason}`),
      state.mode === "changes" &&
        list(
          "Removed",
          whose(["removed"]),
          row(({ role }) => role),
          4,
        ),
      state.mode === "changes" &&
        list(
          "Added",
          whose(["added"]),
          row(({ role }) => role),
          4,
        ),
      list(
        "Widest reach if compromised",
        serving,
        row(({ onward }) => count(onward, "provider")),
        6,
      ),
      list(
        "Least trusted links",
        weakest,
        (link) => [`${link.a.provider.name} → ${link.b.provider.name}`, trustOf(link), link.a.pick],
        6,
      ),
    ];
  }

  function about(provider) {
    const { name, type, role, node, direct } = provider;
    const row = (end) => (link) => [link[end].provider.name, trustOf(link), link[end].pick];
    const onward = node && reachOf(node).slice(1 + direct);
    return [
      panelHead(name, () => update({ picked: null })),
      node && html("p", { class: "hint" }, `${type}; ${role}`),
      html(
        "p",
        {},
        summaryOf(provider),
        node && ` On a flat network it would reach ${number(data.flatReach)}.`,
      ),
      ...(node
        ? [
            list(`May call (${number(direct)})`, node.calls, row("b"), 8),
            list(
              `Reaches through those (${number(onward.length)})`,
              onward,
              (next) => [next.provider.name, next.provider.type, next.pick],
              8,
            ),
            list(`May be called by (${number(node.callers.length)})`, node.callers, row("a"), 8),
          ]
        : []),
    ];
  }

  function update(changes) {
    if (changes.service && changes.service !== state.service) graph.zoom(0);
    const { service, picked } = Object.assign(state, changes);
    if (!service.edits) state.mode = "trust";
    const [nodes, links, titles] = arrange(service, state.mode === "changes");
    for (const node of nodes) Object.assign(node, { label: node.provider.name, ring: null });
    for (const link of links) link.dashed = false;
    const paint = picked?.node ? paintReach : state.mode === "trust" ? paintTrust : paintChanges;
    show(part("key"), paint(nodes, links, picked?.node));
    show(part("panel"), picked ? about(picked) : overview());
    part("panel").scrollTop = 0;
    part("service").selectedIndex = services.indexOf(service);
    part("modes").hidden = !service.edits;
    press(part("modes"), state.mode);
    // A small segment would be lost in a tall frame.
    part("frame").style.height =
      `${Math.max(300, Math.min(520, 28 * largest(service.columns.map(({ length }) => length))))}px`;
    graph.show(nodes, links, titles);
    if (changes.picked?.node) graph.reveal(reachOf(picked.node));
  }

  show(
    part("service"),
    services.map(({ name, reason }) => new Option(reason ? `${name} (not served)` : name)),
  );
  part("service").onchange = ({ target }) => {
    const service = services[target.selectedIndex];
    update({ service, picked: null, mode: service.edits ? "changes" : "trust" });
  };
  for (const button of part("modes").children)
    button.onclick = () => update({ mode: button.value, picked: null });
  searchWith(part("search"), part("panel"), () =>
    state.picked ? update({ picked: null }) : show(part("panel"), overview()),
  );
  update({});
});
