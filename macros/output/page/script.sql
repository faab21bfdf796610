{# The page's script, one JavaScript module. `make lint` checks what lies between the raw tags. #}
{% macro page_script() %}{% raw %}
// ---- Data, what the reader has chosen, and helpers ----

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { nodes, edges } = data;
const state = { chosen: null, search: "", audience: "", effect: "", unfolded: new Set() };

// Strings become text nodes. Nothing on this page is ever parsed as markup.
function element(tag, attributes = {}, ...children) {
  const made = ["svg", "path", "text", "marker"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

const audienceTag = (audience) =>
  audience && element("span", { class: "tag", "data-audience": audience }, audience);

const isFiltered = () => Boolean(state.search || state.audience || state.effect);

function matches(node) {
  node.words ??= [node.name, node.owner, node.asset_type, ...node.columns].join(" ").toLowerCase();
  return node.words.includes(state.search)
    && (!state.audience || node.audience === state.audience)
    && (!state.effect || node.effects.includes(state.effect));
}

const chosenPath = () => (state.chosen === null ? [] : nodes[state.chosen].path);

// ---- The graph, with a column for each number of hops ----

const BOX = { height: 50, pitch: 64, top: 46, margin: 18, narrowest: 146, widest: 240, gap: 64 };
const MOST_IN_A_COLUMN = 8;
const MOST_EDGES = 400;
const MOST_LABELS = 8;
const SMALLEST_ZOOM = 0.82;
const pen = document.createElement("canvas").getContext("2d");
pen.font = `600 13px ${getComputedStyle(document.body).fontFamily}`;
let columns = [];

const hopsOf = (node) => (node.is_start ? 0 : node.hops);
const pairKey = (from, to) => `${from}>${to}`;

// A column shows its most urgent nodes and their way back to the start, and folds the rest.
// The chosen path is never folded.
function arrange() {
  const wanted = new Set(chosenPath());
  const found = nodes.filter(matches);
  for (const index of found.flatMap((node) => node.path)) wanted.add(index);
  const byHops = new Map();
  for (const node of nodes.filter((node) => node.is_start || wanted.has(node.index))) {
    if (!byHops.has(hopsOf(node))) byHops.set(hopsOf(node), []);
    byHops.get(hopsOf(node)).push(node);
  }

  const urgency = new Map();
  for (const node of [...found.filter((node) => node.flag === "suspect"), ...found]) {
    for (const index of node.path) if (!urgency.has(index)) urgency.set(index, urgency.size);
  }
  const byUrgency = (a, b) => (urgency.get(a.index) ?? 1e9) - (urgency.get(b.index) ?? 1e9);

  const rows = new Map();
  return [...byHops].sort(([a], [b]) => a - b).map(([hops, all]) => {
    const canFold = all.length > MOST_IN_A_COLUMN + 1;
    const room = canFold && !state.unfolded.has(hops) ? MOST_IN_A_COLUMN : all.length;
    const shown = all.sort(byUrgency).filter((node, at) => at < room || chosenPath().includes(node.index));
    const parentRow = (node) => rows.get(node.path.at(-2)) ?? rows.size;
    shown.sort((a, b) => parentRow(a) - parentRow(b) || a.index - b.index);
    for (const [row, node] of shown.entries()) rows.set(node.index, row);
    const boxes = shown.map((node) => ({ key: `node-${node.index}`, node, nodes: [node] }));
    if (canFold) boxes.push({ key: `fold-${hops}`, hops, nodes: all.filter((node) => !rows.has(node.index)) });
    return { hops, count: all.length, boxes };
  });
}

// A column is as wide as its longest line, within limits.
function columnWidth({ boxes }) {
  const texts = boxes.flatMap(({ node }) => (node ? [node.name, `${node.audience}  ${node.effects[0]}`] : []));
  const longest = Math.max(...texts.map((text) => pen.measureText(text).width));
  return Math.ceil(Math.max(BOX.narrowest, Math.min(BOX.widest, longest + 30)));
}

// Spare room widens the boxes and the gaps. A graph that is a little too wide is scaled down.
function place() {
  const room = byId("viewport").clientWidth - 2 * BOX.margin - 1;
  if (data.isUpstream) columns.reverse();
  const widths = columns.map(columnWidth);
  const needed = widths.reduce((sum, width) => sum + width + BOX.gap, -BOX.gap);
  const extra = Math.floor(Math.max(0, Math.min(80, (room - needed) / (2 * columns.length - 1))));
  const across = needed + extra * (2 * columns.length - 1);
  const tallest = Math.max(...columns.map((column) => column.boxes.length));
  const middle = Math.min(tallest, MOST_IN_A_COLUMN + 1);
  let x = BOX.margin + Math.max(0, (room - across) / 2);
  columns.forEach((column, at) => {
    const width = widths[at] + extra;
    const first = Math.max(0, (middle - column.boxes.length) / 2);
    column.x = x;
    for (const [row, box] of column.boxes.entries()) {
      Object.assign(box, { column: at, row, width, x, y: BOX.top + (first + row) * BOX.pitch });
    }
    x += width + BOX.gap + extra;
  });
  const width = across + 2 * BOX.margin;
  const fit = Math.min(1, (room + 2 * BOX.margin) / width);
  return { width, height: BOX.top + tallest * BOX.pitch + 8, zoom: Math.max(SMALLEST_ZOOM, fit) };
}

function nodeButton(node) {
  const about = node.is_start && !node.effects.length
    ? node.message || node.columns.join(", ") || "as a whole"
    : node.effects.join(", ") || node.message;
  const button = element("button", { class: "node", title: node.name, "data-audience": node.audience ?? "" },
    element("b", {}, node.name),
    node.flag && element("span", { class: "flag" }, node.flag),
    element("span", { class: "line" }, audienceTag(node.audience), element("span", { class: "about" }, about)));
  button.classList.toggle("start", node.is_start);
  button.classList.toggle("lit", chosenPath().includes(node.index));
  button.classList.toggle("context", isFiltered() && !matches(node));
  button.setAttribute("aria-pressed", node.index === state.chosen);
  button.onclick = () => choose(node.index);
  return button;
}

function foldButton({ hops, nodes: folded }) {
  const counts = new Map();
  for (const { group } of [...folded].sort((a, b) => a.index - b.index)) {
    counts.set(group, (counts.get(group) ?? 0) + 1);
  }
  const about = [...counts].map(([group, count]) => `${count} ${group}`).join(", ");
  const isOpen = state.unfolded.has(hops);
  const button = element("button", { class: "fold", title: about, "aria-expanded": isOpen },
    element("b", {}, isOpen ? "Show fewer" : `Show ${folded.length} more`),
    element("span", { class: "about" }, about));
  button.onclick = () => {
    state.unfolded[isOpen ? "delete" : "add"](hops);
    drawGraph();
  };
  return button;
}

// Edges between boxes, the lit ones last. When there are too many, only the last steps of paths.
function links(boxes) {
  const boxOf = new Map(boxes.flatMap((box) => box.nodes.map((node) => [node.index, box])));
  const lit = new Set(chosenPath().map((index, at, path) => pairKey(path[at - 1], index)));
  const joined = new Map();
  for (const edge of edges) {
    const [from, to] = [boxOf.get(edge.from), boxOf.get(edge.to)];
    const isLit = lit.has(pairKey(edge.from, edge.to));
    const isLastStep = nodes[edge.to].path.at(-2) === edge.from;
    if (!from || !to || (!(from.node && to.node) && !isLastStep)) continue;
    const key = pairKey(from.key, to.key);
    if (!joined.has(key)) joined.set(key, { from, to, kinds: edge.kinds, isLit, isLastStep });
  }
  const all = [...joined.values()];
  return all.filter((link) => all.length <= MOST_EDGES || link.isLastStep || link.isLit)
    .sort((a, b) => a.isLit - b.isLit);
}

// An arrow follows the data. Within a column it loops out to the right.
function arrow(link) {
  const [from, to] = data.isUpstream ? [link.to, link.from] : [link.from, link.to];
  const side = Math.sign(to.column - from.column);
  const shift = side > 0 ? 0 : 12;
  const [x1, y1] = [from.x + (side < 0 ? 0 : from.width), from.y + BOX.height / 2 - shift];
  const [x2, y2] = [side > 0 ? to.x - 2 : to.x + to.width + 2, to.y + BOX.height / 2 + shift];
  const bend = side ? (x1 + x2) / 2 : x1 + Math.min(44, 20 + Math.abs(y2 - y1) / 10);
  const d = `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`;
  Object.assign(link, { x: bend, y: (y1 + y2) / 2 - 6 });
  if (!from.node || !to.node) return element("path", { class: "edge folded", d });
  const mood = link.isLit ? "lit" : "plain";
  return element("path", { class: `edge ${mood}`, "data-kind": link.kinds[0], "marker-end": `url(#${mood}-tip)`, d });
}

// Lit edges are labelled. So are the others in a small graph, where no label is in the way.
function labels(drawn) {
  const placed = [];
  for (const link of [...drawn].reverse()) {
    const isFree = placed.every(({ x, y }) => Math.abs(x - link.x) > 60 || Math.abs(y - link.y) > 14);
    if (link.isLit || (drawn.length <= MOST_LABELS && isFree && link.to.node)) placed.push(link);
  }
  return placed.sort((a, b) => a.x - b.x).map(({ x, y, kinds, isLit }) =>
    element("text", { class: isLit ? "lit" : "plain", x, y }, kinds[0] + (kinds.length > 1 ? "+" : "")));
}

const arrowTip = (mood) => element("marker", {
  id: `${mood}-tip`, class: mood, refX: 7, refY: 4, markerWidth: 8, markerHeight: 8,
  markerUnits: "userSpaceOnUse", orient: "auto",
}, element("path", { d: "M0 0L8 4L0 8z" }));

function columnHeading({ hops, count, x }) {
  const title = hops ? data.hopLabel ?? `${hops} ${hops === 1 ? "hop" : "hops"}` : data.startLabel;
  const heading = element("span", { class: "heading" }, title, count > 1 && element("i", {}, `${count} assets`));
  heading.style.left = `${x}px`;
  return heading;
}

function drawGraph() {
  const graph = byId("graph");
  const focused = graph.contains(document.activeElement) && document.activeElement.id;
  columns = arrange();
  const { width, height, zoom } = place();
  const boxes = columns.flatMap((column) => column.boxes);
  const drawn = links(boxes);
  const buttons = boxes.map((box) => {
    const button = box.node ? nodeButton(box.node) : foldButton(box);
    Object.assign(button, { id: box.key, tabIndex: -1, onkeydown: (event) => moveFocus(event, box) });
    button.style.cssText = `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${BOX.height}px`;
    return button;
  });
  graph.style.cssText = `width:${width}px;height:${height}px;zoom:${zoom}`;
  graph.classList.toggle("has-choice", chosenPath().length > 1);
  graph.replaceChildren(
    element("svg", { width, height, "aria-hidden": true }, arrowTip("plain"), arrowTip("lit"),
      ...drawn.map(arrow), ...labels(drawn)),
    ...columns.map(columnHeading), ...buttons);
  byId("further").textContent = [
    byId("viewport").scrollWidth > byId("viewport").clientWidth + 1 && "Scroll sideways for more.",
    data.beyond && `${data.beyond} more lie beyond max_hops.`,
  ].filter(Boolean).join(" ");

  // The graph is one tab stop, and the arrow keys move within it.
  const stop = byId(focused) ?? byId(`node-${state.chosen}`) ?? byId("node-0");
  stop.tabIndex = 0;
  if (focused) stop.focus();
}

function moveFocus(event, box) {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const others = columns[box.column + step[0]]?.boxes ?? [];
  const next = step[1] ? others[box.row + step[1]]
    : [...others].sort((a, b) => Math.abs(a.y - box.y) - Math.abs(b.y - box.y))[0];
  if (!next) return;
  byId(box.key).tabIndex = -1;
  byId(next.key).tabIndex = 0;
  byId(next.key).focus();
}

function drawLegend() {
  const kinds = new Set(edges.map((edge) => edge.kinds[0]));
  const entries = [...kinds].map((kind) => element("li", {},
    element("svg", { width: 34, height: 8, "aria-hidden": true },
      element("path", { class: "edge", "data-kind": kind, d: "M1 4H33" })),
    kind === "indirect" ? "indirect, through assets left out" : kind));
  byId("legend").replaceChildren(...entries);
}

// ---- The panel about the chosen asset ----

const columnName = (name, column) => (column === "*" ? name : `${name}.${column}`);

// Only a web address becomes a link. Any other stays text.
function address(url) {
  return /^https?:\/\/\S+$/i.test(url)
    ? element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url)
    : url;
}

function stepEntry(node, step) {
  const ends = [columnName(step.name, step.column), columnName(node.name, step.own_column)];
  if (data.isUpstream) ends.reverse();
  const clause = step.clause && step.derivation === "parsed" ? `clause: ${step.clause}` : step.clause;
  const how = [step.kind, clause, step.derivation];
  return element("li", {},
    element("code", {}, ends[0]), " \u2192 ", element("code", {}, ends[1]),
    element("small", {}, how.filter(Boolean).join(" \u00b7 ")));
}

// One stop of the chosen asset's path, with the SQL by which it reads the stop before.
function pathEntry(index) {
  const { name, asset_id } = nodes[index];
  const button = element("button", { class: "name" }, name);
  button.onclick = () => {
    choose(index);
    byId(`node-${index}`).focus();
  };
  const step = nodes[state.chosen].steps?.map((at) => data.steps[at]).findLast((each) => each.asset_id === asset_id);
  const place = step?.file && step.kind && (step.line ? `${step.file}:${step.line}` : step.file);
  const about = [step && step.column !== "*" && step.column, step?.kind, place].filter(Boolean).join(" \u00b7 ");
  return element("li", {}, index === state.chosen ? name : button,
    about && element("small", {}, about),
    step?.expression && element("code", { class: "expression" }, step.expression));
}

function describe(node) {
  const facts = [
    ["Found", node.message],
    ["Raised", node.raised],
    ["Owner", [node.owner, node.owner_email].filter(Boolean).join(", ")],
    ["On incident", node.decision !== "-" && node.decision],
    ["On bad data", node.ran && element("span", {}, node.ran, element("small", {}, node.evidence))],
    ["Next run", node.next_run],
    ["Columns", node.columns.length && element("code", {}, node.columns.join(", "))],
    ["Effect", node.effects.length && element("span", {}, ...node.effects.map((effect) =>
      element("div", {}, effect, data.advice[effect] && element("small", {}, data.advice[effect]))))],
    ["Derivation", node.derivations?.join(", ")],
    ["Link", node.url && address(node.url)],
  ];
  const path = data.isUpstream ? [...node.path].reverse() : node.path;
  return [
    element("h2", {}, node.name),
    element("p", { class: "kind" }, audienceTag(node.audience), node.asset_type ?? (node.is_start && data.startLabel)),
    element("dl", {}, ...facts.filter(([, value]) => value)
      .flatMap(([title, value]) => [element("dt", {}, title), element("dd", {}, value)])),
    path.length > 1 && element("h3", {}, "Path"),
    path.length > 1 && element("ol", { class: "path" }, ...path.map(pathEntry)),
    node.via.length && element("h3", {}, data.isUpstream ? "What it feeds" : "How it is reached"),
    node.via.length && element("ul", { class: "steps" }, ...node.via.map((step) => stepEntry(node, step))),
  ].filter(Boolean);
}

function drawDetail() {
  const keys = { "/": "Search", Arrows: "Move in the graph or the table", Enter: "Choose", Esc: "Clear" };
  const hint = [
    element("h2", {}, "Choose an asset"),
    element("p", {}, "Its path lights up, and its columns, owner and decision show here."),
    element("dl", {}, ...Object.entries(keys)
      .flatMap(([key, action]) => [element("dt", {}, element("kbd", {}, key)), element("dd", {}, action)])),
  ];
  byId("detail").replaceChildren(...(state.chosen === null ? hint : describe(nodes[state.chosen])));
}

// ---- The table, the filters, the keys and the theme ----

const rows = [...document.querySelectorAll("#ranked tbody tr")]
  .map((row) => ({ row, node: nodes[row.dataset.index] }));

function choose(index) {
  state.chosen = index;
  draw();
  // Only the graph scrolls, so that a reader in the table keeps their place.
  const [box, view] = [`node-${index}`, "viewport"].map((id) => byId(id).getBoundingClientRect());
  const overhang = (start, end) =>
    Math.min(box[start] - view[start] - 30, Math.max(0, box[end] - view[end] + 30));
  byId("viewport").scrollBy(overhang("left", "right"), overhang("top", "bottom"));
}

// No match must not pass for "unaffected", so only those that the answer clears are called so.
function matchesText(count) {
  if (!isFiltered()) return "";
  const spared = data.unaffected.filter((name) => state.search && name.toLowerCase().includes(state.search));
  const more = spared.length > 3 ? ` and ${spared.length - 3} more` : "";
  return `${count} of ${rows.length} match.`
    + (data.beyond ? ` ${data.beyond} beyond max_hops were not searched.` : "")
    + (spared.length ? ` Unaffected: ${spared.slice(0, 3).join(", ")}${more}.` : "");
}

function draw() {
  for (const { row, node } of rows) {
    row.hidden = !matches(node);
    row.classList.toggle("chosen", node.index === state.chosen);
  }
  const shown = rows.filter(({ row }) => !row.hidden);
  const stop = shown.find(({ node }) => node.index === state.chosen) ?? shown[0];
  for (const entry of rows) entry.button.tabIndex = entry === stop ? 0 : -1;
  byId("matches").textContent = matchesText(shown.length);
  drawGraph();
  drawDetail();
}

function filter() {
  state.search = byId("search").value.trim().toLowerCase();
  state.audience = byId("audience").value;
  state.effect = byId("effect").value;
  draw();
}

function setUpTable() {
  for (const entry of rows) {
    const { row, node } = entry;
    entry.button = element("button", { class: "name" }, node.name);
    row.cells[0].replaceChildren(entry.button);
    if (node.audience) row.querySelector(".audience")?.replaceChildren(audienceTag(node.audience));
    if (node.flag) row.dataset.flag = node.flag;
    row.onclick = () => choose(node.index);
    row.onkeydown = (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const shown = rows.filter((other) => !other.row.hidden);
      shown[shown.indexOf(entry) + step]?.button.focus();
    };
  }
}

function setUpFilters() {
  for (const [id, values] of [
    ["audience", rows.map(({ node }) => node.audience)],
    ["effect", rows.flatMap(({ node }) => node.effects)],
  ]) {
    const choices = [...new Set(values.filter(Boolean))];
    byId(id).append(...choices.map((value) => element("option", { value }, value)));
    byId(id).hidden = !choices.length;
  }
  byId("controls").oninput = filter;
  byId("search").onkeydown = (event) => {
    const first = rows.find(({ row }) => !row.hidden);
    if (event.key === "Enter" && first) choose(first.node.index);
  };
  document.onkeydown = (event) => {
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").focus();
    } else if (event.key === "Escape") {
      for (const id of ["search", "audience", "effect"]) byId(id).value = "";
      state.chosen = null;
      filter();
    }
  };
}

function setUpTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const other = () => ((root.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark");
  const label = () => { byId("theme").textContent = other() === "dark" ? "Dark theme" : "Light theme"; };
  byId("theme").onclick = () => {
    root.dataset.theme = other();
    label();
  };
  system.onchange = label;
  byId("theme").hidden = false;
  label();
}

setUpTheme();
if (nodes.length) {
  byId("graph-card").hidden = byId("detail").hidden = false;
  setUpTable();
  setUpFilters();
  drawLegend();
  draw();
  // A trace starts at its right end.
  if (data.isUpstream) byId("viewport").scrollLeft = byId("viewport").scrollWidth;
  addEventListener("resize", drawGraph);
}
{% endraw %}{% endmacro %}
