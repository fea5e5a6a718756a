"use strict";

const FAINT = "#dbe1e9";
const MOST_LINKS = 20000;
const MOST_NODES = 20000;
const MOST_LABELS = 120;
const LABEL_LENGTH = 24;

/**
 * A drawing of nodes and links that can be zoomed, dragged, hovered and clicked.
 *
 * A node is {x, y, colour, label, rank, tip, pick, square, ring, side}, with x and y in 0..1, and a
 * link is {a, b, colour, width, rank, tip, dashed}. A higher rank is drawn on top,
 * labelled first, and kept when there are too many to draw.
 */
class Graph {
  constructor(frame, onBlank) {
    this.canvas = svg("svg", { role: "img", "aria-label": "Nodes and their links" });
    this.tip = html("div", { class: "tip", hidden: "" });
    this.cut = html("p", { class: "cut hint" });
    const button = (text, title, onclick) =>
      html("button", { title, "aria-label": title, onclick }, text);
    const buttons = [
      button("+", "Zoom in", () => this.zoom(2)),
      button("−", "Zoom out", () => this.zoom(0.5)),
      button("Fit", "Fit", () => this.zoom(0)),
    ];
    frame.append(this.canvas, this.tip, this.cut, html("div", { class: "zoom" }, buttons));
    this.view = { scale: 1, x: 0, y: 0 };
    this.listen(onBlank);
    new ResizeObserver(() => this.redraw()).observe(frame);
  }

  /** With `columns`, which are their titles, the scene is stretched to fill the frame. */
  show(nodes, links, columns = null) {
    const byRank = (a, b) => a.rank - b.rank;
    this.scene = { nodes: [...nodes].sort(byRank), links: [...links].sort(byRank), columns };
    this.draw();
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const { view } = this;
    const scale = Math.min(1000, Math.max(1, view.scale * factor));
    const by = scale / view.scale;
    this.view = { scale, x: x - (x - view.x) * by, y: y - (y - view.y) * by };
    this.redraw();
  }

  /** Zoom out if any of these nodes is out of view. */
  reveal(nodes) {
    if (!nodes.every((node) => this.nodes.includes(node))) this.zoom(0);
  }

  listen(onBlank) {
    const { canvas } = this;
    const at = ({ clientX, clientY }) => {
      const { left, top } = canvas.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    let drag = null;
    canvas.onpointerdown = (event) => {
      drag = { from: at(event), view: this.view, moved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const [x, y] = at(event);
      if (!drag) return this.hover(x, y);
      const [dx, dy] = [x - drag.from[0], y - drag.from[1]];
      drag.moved ||= Math.hypot(dx, dy) > 4;
      if (!drag.moved) return;
      this.view = { ...drag.view, x: drag.view.x + dx, y: drag.view.y + dy };
      this.redraw();
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.moved) (this.nodeAt(...at(event))?.pick ?? onBlank)();
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = () => (this.tip.hidden = true);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // The wheel alone scrolls the page.
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 100), ...at(event));
    };
  }

  nodeAt(x, y) {
    return nearest(this.nodes, this.radius + 5, (node) => Math.hypot(node.px - x, node.py - y));
  }

  hover(x, y) {
    const node = this.nodeAt(x, y);
    const item = node ?? nearest(this.links, 3, (link) => distanceToLink(link, x, y));
    this.canvas.style.cursor = node ? "pointer" : "";
    this.tip.hidden = !item;
    if (!item) return;
    this.tip.textContent = item.tip();
    this.tip.style.left = `${Math.max(0, Math.min(x + 12, this.width - this.tip.offsetWidth))}px`;
    this.tip.style.top = `${Math.min(y + 14, this.height - this.tip.offsetHeight)}px`;
  }

  redraw() {
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = requestAnimationFrame(() => this.draw());
  }

  draw() {
    ({ width: this.width, height: this.height } = this.canvas.getBoundingClientRect());
    const { scene, width, height } = this;
    const across = this.project();
    const outside = (a, b) =>
      Math.max(a.px, b.px) < 0 ||
      Math.min(a.px, b.px) > width ||
      Math.max(a.py, b.py) < 0 ||
      Math.min(a.py, b.py) > height;
    const nodes = scene.nodes.filter((node) => !outside(node, node));
    // In a crowd, links that only cross the view would bury those of the nodes in it.
    const isCrowd = scene.links.length > 500;
    const links = scene.links.filter(({ a, b, colour }) =>
      isCrowd && (scene.columns || colour === FAINT)
        ? !outside(a, a) || !outside(b, b)
        : !outside(a, b),
    );
    [this.nodes, this.links] = [nodes.slice(-MOST_NODES), links.slice(-MOST_LINKS)];
    const hidden = nodes.length + links.length - this.nodes.length - this.links.length;
    this.cut.textContent = hidden ? `${number(hidden)} lesser nodes and links are not drawn` : "";
    this.room = scene.columns
      ? (0.4 * height * scene.columns.length) / nodes.length
      : 0.17 * Math.sqrt((width * height) / nodes.length);
    this.radius = Math.max(1.5, Math.min(8, this.room));
    const titles = (scene.columns ?? []).map((title, column) => {
      const x = across(scene.columns.length > 1 ? column / (scene.columns.length - 1) : 0.5);
      const fits = (across(1) - across(0)) / scene.columns.length / 7;
      return svg("text", { class: "column", x, y: 18 }, shorten(title, Math.min(fits, 30)));
    });
    this.tip.hidden = true;
    const band = scene.columns && svg("rect", { width, height: 28, fill: "white" });
    const layers = [true, false].flatMap((faint) => {
      const inLayer = ({ colour }) => (colour === FAINT) === faint;
      return [this.paths(this.links.filter(inLayer)), this.marks(this.nodes.filter(inLayer))];
    });
    show(this.canvas, ...layers, this.labels(), band, titles);
  }

  /** Give every node its pixels, and return the function from x to pixels. */
  project() {
    const { scene, view, width, height } = this;
    view.x = Math.min(0, Math.max(width * (1 - view.scale), view.x));
    view.y = Math.min(0, Math.max(height * (1 - view.scale), view.y));
    let [wide, tall, left, top] = [width * 0.7, height - 50, width * 0.15, 36];
    if (!scene.columns) {
      const [right, bottom] = ["x", "y"].map((axis) => largest(scene.nodes.map((n) => n[axis])));
      wide = tall = Math.min((width - 120) / (right || 0.01), (height - 50) / (bottom || 0.01));
      [left, top] = [(width - wide * right) / 2, (height - tall * bottom) / 2];
    }
    // A few columns always fit across, so zooming only spreads them downwards.
    const fixed = scene.columns?.length <= 8;
    const across = (x) => (fixed ? left + wide * x : (left + wide * x) * view.scale + view.x);
    for (const node of scene.nodes) {
      node.px = across(node.x);
      node.py = (top + tall * node.y) * view.scale + view.y;
    }
    return across;
  }

  /** Return one path for each style of link, as thousands of elements would be slow. */
  paths(links) {
    const batches = new Map();
    for (const { a, b, colour, width, dashed } of links) {
      const zoomed = Math.max(width, Math.min(1.5, width * this.view.scale ** 0.5));
      const style = `stroke:${colour};stroke-width:${zoomed};stroke-dasharray:${dashed ? "5 4" : "none"}`;
      const line = `M${a.px.toFixed(1)} ${a.py.toFixed(1)}L${b.px.toFixed(1)} ${b.py.toFixed(1)}`;
      if (!batches.has(style)) batches.set(style, []);
      batches.get(style).push(line);
    }
    // A long path that crosses itself often is far slower to paint than many short ones.
    return [...batches].flatMap(([style, lines]) =>
      Array.from({ length: Math.ceil(lines.length / 16) }, (_, part) =>
        svg("path", { style, d: lines.slice(16 * part, 16 * part + 16).join("") }),
      ),
    );
  }

  /** However small the crowd's nodes get, the few of the highest rank stay easy to see. */
  marks(nodes) {
    const leads = (node, at) => at >= nodes.length - 40 && node.colour !== FAINT && node.rank > 0;
    return nodes.map((node, at) =>
      this.mark(node, Math.max(this.radius, leads(node, at) ? 3.5 : 0)),
    );
  }

  mark({ px, py, colour, square, ring }, radius) {
    const r = ring ? Math.max(5, radius + 1) : radius;
    const edge = ring ? 2.5 : ({ [FAINT]: 0, white: 1 }[colour] ?? r / 10);
    const style = `fill:${colour};stroke:${ring || "#475569"};stroke-width:${edge}`;
    if (!square) return svg("circle", { cx: px, cy: py, r, style });
    return svg("rect", {
      x: px - 0.85 * r,
      y: py - 0.85 * r,
      width: 1.7 * r,
      height: 1.7 * r,
      style,
    });
  }

  /** Return as many labels as fit without touching, those of the highest rank first. */
  labels() {
    const named = this.nodes.filter(({ label }) => label).reverse();
    const crowded = named.length > MOST_LABELS && !this.scene.columns;
    const marks =
      crowded || this.scene.columns ? [] : named.map(({ px, py }) => [px - 6, px + 6, py]);
    const taken = [];
    const labels = [];
    for (const { label, px, py, side, ring } of named) {
      if (labels.length >= MOST_LABELS || (crowded && !ring && labels.length >= 10)) break;
      const text = shorten(label, LABEL_LENGTH);
      const [gap, length] = [Math.max(5, this.radius) + 4, 6.8 * text.length];
      const [right, left] = [
        [px + gap, py],
        [px - gap - length, py],
      ];
      const [above, below] = [-1, 1].map((way) => [px - length / 2, py + way * (gap + 5)]);
      const beside = side === "above" && this.room < 16 ? right : { left, right, above }[side];
      const spots = beside ? [beside] : [right, left, above, below];
      const clearOf =
        (boxes) =>
        ([x, y]) =>
          !boxes.some(([from, to, at]) => x < to && x + length > from && Math.abs(y - at) < 12);
      const free = spots.filter(clearOf(taken));
      const spot = free.find(clearOf(marks)) ?? ((ring || labels.length < 5) && free[0]);
      if (!spot) continue;
      const [x, y] = spot;
      taken.push([x - 5, x + length + 5, y]);
      const [anchor, offset] =
        spot === right ? ["start", 0] : spot === left ? ["end", 1] : ["middle", 0.5];
      const attributes = { x: x + offset * length, y: y + 4, "text-anchor": anchor };
      labels.push(svg("text", { ...attributes, class: ring ? "strong" : undefined }, text));
    }
    return labels;
  }
}

function shorten(text, length) {
  return text.length > length ? `${text.slice(0, Math.max(1, length - 1))}…` : text;
}

function nearest(items, within, distance) {
  let best = null;
  for (const item of items) {
    const away = distance(item);
    if (away <= within) [best, within] = [item, away];
  }
  return best;
}

function distanceToLink({ a, b }, x, y) {
  const [dx, dy] = [b.px - a.px, b.py - a.py];
  const along = Math.min(1, Math.max(0, ((x - a.px) * dx + (y - a.py) * dy) / (dx * dx + dy * dy)));
  return Math.hypot(a.px + along * dx - x, a.py + along * dy - y);
}
