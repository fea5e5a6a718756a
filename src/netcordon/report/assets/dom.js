"use strict";
// Small parts that the explorers share. Text enters the page only through `append`, never as HTML.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(parent, ...children) {
  parent.replaceChildren();
  fill(parent, {}, children);
}

const number = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 5,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
}).format;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

/** Start every explorer of one kind, with a finder for its parts and its data. */
function explore(name, start) {
  for (const root of document.querySelectorAll(`[data-explorer="${name}"]`)) {
    start((part) => root.querySelector(`.${part}`), JSON.parse(root.lastElementChild.textContent));
  }
}

/** Return a titled list that draws a page of items at a time. `row` gives [name, detail, pick]. */
function list(title, items, row, page = 30) {
  if (!items.length) return null;
  const rows = html("div", {});
  const more = html("button", { class: "link", onclick: () => extend(100) });
  function extend(by) {
    const from = rows.childElementCount;
    for (const [name, detail, onclick] of items.slice(from, from + by).map(row)) {
      const cells = [html("bdi", {}, name), html("span", {}, detail)];
      rows.append(html(onclick ? "button" : "div", { class: "row", onclick }, cells));
    }
    more.textContent = `${number(items.length - rows.childElementCount)} more`;
    more.hidden = rows.childElementCount === items.length;
  }
  extend(page);
  return html("div", { class: "list" }, html("h4", {}, title), rows, more);
}

/** Return the items whose text holds the query, any exact match first. */
function matching(items, query, text) {
  const lower = query.toLowerCase();
  const found = items.filter((item) => text(item).toLowerCase().includes(lower));
  return found.sort((a, b) => (text(b) === query) - (text(a) === query));
}

function panelHead(title, onclick) {
  const back = html("button", { class: "link", onclick }, "Back");
  return html("div", { class: "head" }, html("h3", {}, title), back);
}

/** Make a search box refresh the panel as it is typed in, and pick the first match on Enter. */
function searchWith(box, panel, refresh) {
  box.oninput = refresh;
  box.onkeydown = ({ key }) => {
    if (key !== "Enter") return;
    refresh();
    panel.querySelector("button.row")?.click();
  };
}

function press(buttons, value) {
  for (const button of buttons.children) button.ariaPressed = button.value === value;
}

const RAMP_STEPS = 24;

/** Return a function from 0..1 to one of a few colours, so that links can be drawn in batches. */
function ramp(...stops) {
  const colours = Array.from({ length: RAMP_STEPS + 1 }, (_, step) => {
    const at = (step / RAMP_STEPS) * (stops.length - 1);
    const low = Math.min(Math.floor(at), stops.length - 2);
    return `color-mix(in srgb, ${stops[low + 1]} ${Math.round(100 * (at - low))}%, ${stops[low]})`;
  });
  const colour = (share) => colours[Math.round(RAMP_STEPS * Math.min(1, Math.max(0, share)))];
  colour.key = (title, low, high) => {
    const bar = html("i", { class: "ramp", style: `background: linear-gradient(90deg, ${stops})` });
    return html("span", {}, html("b", {}, title), low, bar, high);
  };
  return colour;
}

const swatch = (colour, text, shape = "") =>
  html("span", {}, html("i", { class: `swatch ${shape}`, style: `background: ${colour}` }), text);
