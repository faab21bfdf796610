{# The page's script, part three: the panel about the chosen asset. #}
{% macro page_detail_script() %}{% raw %}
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

function pathEntry(index) {
  const button = element("button", { class: "name" }, nodes[index].name);
  button.onclick = () => {
    choose(index);
    byId(`node-${index}`).focus();
  };
  return element("li", {}, index === state.chosen ? nodes[index].name : button);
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
  const hint = [
    element("h2", {}, "Choose an asset"),
    element("p", {}, "Its path lights up, and its columns, owner and decision show here."),
    element("dl", {}, ...[["/", "Search"], ["Arrows", "Move in the graph or the table"], ["Enter", "Choose"], ["Esc", "Clear"]]
      .flatMap(([key, action]) => [element("dt", {}, element("kbd", {}, key)), element("dd", {}, action)])),
  ];
  byId("detail").replaceChildren(...(state.chosen === null ? hint : describe(nodes[state.chosen])));
}
{% endraw %}{% endmacro %}
