{# The page's stylesheet. Colour only repeats what a word, a glyph or a line's pattern says. #}
{% macro page_style() %}{% raw %}
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #0e1116);
  --card: light-dark(#ffffff, #171b22);
  --well: light-dark(#fafbfc, #12161c);
  --rule: light-dark(#dfe3e9, #2b323d);
  --edge: light-dark(#7f8a99, #788496);
  --ink: light-dark(#171c26, #e8ecf2);
  --soft: light-dark(#566072, #a0aabb);
  --accent: light-dark(#3b46d8, #9aa6ff);
  --good: light-dark(#13703c, #63d394);
  --alarm: light-dark(#b3261e, #ff958c);
  --caution: light-dark(#865200, #f2c462);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
:root[data-theme="light"] { color-scheme: light; }
:root[data-theme="dark"] { color-scheme: dark; }

[data-audience] { --hue: var(--soft); --glyph: "\25CB"; }
[data-audience="payment"] { --hue: var(--alarm); --glyph: "\25C6"; }
[data-audience="customer"] { --hue: light-dark(#b0450a, #ffab6b); --glyph: "\25CF"; }
[data-audience="external"] { --hue: light-dark(#8232c4, #d4a5ff); --glyph: "\25B2"; }
[data-audience="executive"] { --hue: light-dark(#1261b8, #7dbcff); --glyph: "\2605"; }
[data-audience="unclassified"] { --hue: var(--caution); --glyph: "?"; }
[data-audience="internal"] { --hue: light-dark(#0b7068, #5ed3c4); --glyph: "\25A0"; }

* { box-sizing: border-box; }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
body {
  max-width: 1560px; margin: 0 auto; padding: 24px 28px;
  background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.45 Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
button, input, select { font: inherit; color: inherit; }
button { cursor: pointer; }
a { color: var(--accent); }
code, pre, kbd { font: 12px/1.5 var(--mono); }
th, td { padding: 8px 12px; text-align: left; vertical-align: top; overflow-wrap: break-word; }
small { display: block; color: var(--soft); font-size: 12px; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; }
footer { color: var(--soft); font-size: 12px; }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: 12px; }
.tag { color: var(--hue); font-weight: 600; white-space: nowrap; }
.tag::before { content: var(--glyph) / ""; margin-right: 0.35em; }
.name { padding: 0; border: 0; background: none; text-align: left; }
.name:hover { text-decoration: underline; }
.eyebrow, .heading, thead th, #detail h3 {
  color: var(--soft); font-size: 11px; font-weight: 650; letter-spacing: 0.06em; text-transform: uppercase;
}

/* The verdict, coverage and gaps */
header { position: relative; margin-bottom: 16px; }
header p { margin: 2px 0; color: var(--soft); }
h1 { margin: 4px 110px 6px 0; font-size: 26px; line-height: 1.2; letter-spacing: -0.02em; }
header .warning { margin-top: 8px; padding-left: 10px; border-left: 3px solid; color: var(--caution); }
#theme { position: absolute; top: 0; right: 0; font-size: 12px; }
#theme, input, select { padding: 6px 10px; border: 1px solid var(--rule); border-radius: 8px; background: var(--card); }
#trust { padding: 12px 18px; }
.measures { display: flex; flex-wrap: wrap; align-items: center; gap: 10px 32px; }
.measures p { margin: 0; }
.complete, .incomplete { flex: 1 1 auto; font-size: 15px; font-weight: 650; }
.complete { color: var(--good); }
.complete::before { content: "\2713" / ""; margin-right: 8px; }
.incomplete { color: var(--caution); }
.incomplete::before { content: "\25B3" / ""; margin-right: 8px; }
.measure { color: var(--soft); font-size: 13px; }
.measure b { color: var(--ink); }
.bar { display: block; height: 4px; margin-top: 4px; border-radius: 2px; background: var(--rule); }
.bar span { display: block; height: 100%; border-radius: 2px; background: var(--accent); }
details { margin-top: 10px; padding-top: 8px; border-top: 1px solid var(--rule); font-size: 13px; }
summary { cursor: pointer; font-weight: 600; }
.gaps { max-height: 128px; overflow: auto; color: var(--soft); }
.gaps ul { margin: 4px 0 0; padding-left: 30px; }

/* The graph */
#workspace {
  display: grid; grid-template-columns: minmax(0, 1fr) 330px; grid-template-rows: auto auto 1fr; gap: 14px;
  align-items: start;
}
#workspace:has(> #detail[hidden]) { grid-template-columns: minmax(0, 1fr); }
#controls { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; padding: 10px 12px; }
#search { flex: 0 1 260px; min-width: 0; }
::placeholder { color: var(--soft); }
#matches { color: var(--soft); font-size: 13px; }
#viewport {
  max-height: 720px; overflow: auto; border-block: 1px solid var(--rule);
  background: radial-gradient(var(--rule) 1px, transparent 1px) 0 0 / 20px 20px local var(--well);
}
#graph { position: relative; }
#graph > * { position: absolute; }
#graph > svg { overflow: visible; }
.heading { top: 14px; white-space: nowrap; }
.heading i { margin-left: 8px; font-style: normal; font-weight: 400; letter-spacing: 0; text-transform: none; }
.node, .fold {
  display: grid; align-content: center; gap: 1px; padding: 0 10px; border-radius: 9px; font-size: 13px;
  text-align: left;
}
.node {
  border: 1px solid var(--rule); border-left: 4px solid var(--hue); background: var(--card);
  box-shadow: 0 1px 2px #0000001a;
}
.fold { border: 1px dashed var(--edge); background: var(--well); color: var(--accent); }
.about, .node b { overflow: hidden; font-weight: 600; text-overflow: ellipsis; white-space: nowrap; }
.about { color: var(--soft); font-size: 11.5px; font-weight: 400; }
.node .tag { font-size: 11.5px; }
.node:hover, .fold:hover { border-color: var(--accent); }
.node.start { border-color: var(--ink); background: var(--ink); color: var(--card); }
.node.start :is(.about, .tag) { color: inherit; }
.node.context { border-style: dashed; box-shadow: none; }
.node.context b, .has-choice .node:not(.lit) b { font-weight: 400; }
.node.lit { box-shadow: 0 0 0 2px var(--accent); }
.node[aria-pressed="true"] {
  box-shadow: 0 0 0 3px var(--accent), 0 0 0 8px color-mix(in srgb, var(--accent) 20%, transparent);
}
.line { display: flex; align-items: center; gap: 7px; min-width: 0; }
.flag {
  position: absolute; top: -9px; right: 8px; padding: 0 5px; border-radius: 4px;
  line-height: 13px; letter-spacing: 0.04em;
  background: var(--alarm); color: var(--card); font-size: 9.5px; font-weight: 700; text-transform: uppercase;
}
.edge { fill: none; stroke: var(--edge); stroke-width: 1.6; }
.edge[data-kind="transform"] { stroke-width: 3.4; }
.edge[data-kind="inspect"] { stroke-dasharray: 9 4; stroke-width: 2.2; }
.edge[data-kind="read"] { stroke-dasharray: 11 3 2 3; }
.edge[data-kind="inherited"] { stroke-dasharray: 4 3; stroke-width: 1.2; }
.edge[data-kind="mention"] { stroke-dasharray: 1 3; }
.edge[data-kind="blocked"] { stroke-dasharray: 2 4; stroke-width: 5; }
.edge[data-kind="unknown"] { stroke-dasharray: 0 6; stroke-linecap: round; stroke-width: 3; }
.edge[data-kind="indirect"] { stroke-dasharray: 2 3 2 10; }
.edge.folded { stroke-width: 1; opacity: 0.3; }
.edge.lit { stroke: var(--accent); }
.edge.lit:not([data-kind="transform"], [data-kind="blocked"]) { stroke-width: 2.8; }
.has-choice .edge.plain { opacity: 0.4; }
marker { fill: var(--edge); }
text {
  fill: var(--soft); stroke: var(--well); stroke-width: 5; paint-order: stroke; font-size: 11px;
  text-anchor: middle;
}
marker.lit, text.lit { fill: var(--accent); font-weight: 700; }
#under {
  display: flex; justify-content: space-between; gap: 18px; padding: 8px 14px; color: var(--soft);
  font-size: 12px;
}
#legend { display: flex; flex-wrap: wrap; gap: 4px 18px; margin: 0; padding: 0; list-style: none; }
#legend svg { margin-right: 6px; }
#further { font-weight: 600; }

/* The chosen asset */
#detail {
  position: sticky; top: 14px; grid-area: 1 / 2 / 4; max-height: calc(100vh - 28px); overflow: auto;
  padding: 16px 18px; font-size: 13px;
}
#detail h2 { margin: 0; font-size: 17px; }
#detail h3 { margin: 12px 0 6px; padding-top: 10px; border-top: 1px solid var(--rule); }
#detail p { margin: 2px 0 12px; color: var(--soft); }
.kind .tag { margin-right: 10px; }
dl { display: grid; grid-template-columns: 82px minmax(0, 1fr); gap: 6px 10px; margin: 0; }
dt { color: var(--soft); }
dd { margin: 0; }
kbd { padding: 1px 6px; border: 1px solid var(--rule); border-radius: 5px; }
.path, .steps { margin: 0; padding: 0; list-style: none; }
.path li + li { margin-top: 6px; }
.path li + li::before { content: "\2192  "; color: var(--soft); }
.path .expression { display: block; overflow-wrap: anywhere; }
.path .name { color: var(--accent); }
.steps li + li { margin-top: 6px; }

/* Tables, and the rest */
#ranked { grid-column: 1; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
thead th { white-space: nowrap; }
tbody th { min-width: 170px; font-weight: 600; overflow-wrap: anywhere; }
tbody tr { border-top: 1px solid var(--rule); }
#ranked tbody tr:hover { background: var(--well); }
#ranked tbody tr.chosen {
  background: color-mix(in srgb, var(--accent) 10%, transparent); box-shadow: inset 4px 0 var(--accent);
}
[data-flag^="hold"] .decision { color: var(--alarm); font-weight: 650; }
#rest { grid-column: 1; padding: 4px 18px 8px; overflow-x: auto; }
#rest h2 { margin: 14px 0 4px; font-size: 14px; }
#rest ul { margin: 0 0 10px; padding-left: 20px; }
pre {
  max-height: 240px; margin: 6px 0 10px; padding: 10px 12px; overflow: auto; border-radius: 8px;
  background: var(--page);
}

@media (max-width: 980px) {
  body { padding: 14px; }
  h1 { font-size: 20px; }
  .complete, .incomplete { flex-basis: 100%; }
  #workspace { grid-template-columns: minmax(0, 1fr); }
  #detail { position: static; grid-area: auto; }
}
@media (forced-colors: active) {
  .node.lit, tr.chosen { outline: 3px solid Highlight; }
}
@media print {
  :root, :root[data-theme] { color-scheme: light; }
  #controls, #theme { display: none; }
  #viewport, .gaps, pre, #detail { max-height: none; }
}
{% endraw %}{% endmacro %}
