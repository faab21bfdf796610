{# The page's script, part one: its data, what the reader has chosen, and small helpers. #}
{% macro page_state_script() %}{% raw %}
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
{% endraw %}{% endmacro %}
