{# The page's script, part two: the graph, with a column for each number of hops. #}
{% macro page_graph_script() %}{% raw %}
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
  for (const node of found) node.path.forEach((index) => wanted.add(index));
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
    shown.forEach((node, row) => rows.set(node.index, row));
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
    column.boxes.forEach((box, row) =>
      Object.assign(box, { column: at, row, width, x, y: BOX.top + (first + row) * BOX.pitch }));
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
  for (const { group } of [...folded].sort((a, b) => a.index - b.index)) counts.set(group, (counts.get(group) ?? 0) + 1);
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
{% endraw %}{% endmacro %}
