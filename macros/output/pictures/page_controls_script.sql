{# The page's script, part four: the table, the filters, the keys and the theme. #}
{% macro page_controls_script() %}{% raw %}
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
