{#
    A picture as one page that needs nothing else. The headline and the table are plain HTML, for a viewer that
    runs no scripts. The script draws the graph from JSON, in which `<` is escaped so that no name can end the element.
#}
{% macro render_html(picture, answer) -%}
{%- set one_line = dbt_impact.one_line -%}
{%- set headline = one_line(picture['blocks'][0]['headline']) | e -%}
{%- set trust = dbt_impact.coverage_and_gap_blocks(answer, 'html') -%}
{%- set unaffected = answer.get('unaffected', []) | map(attribute='name') | list -%}

{#- The paragraphs under the headline stay there, and other blocks go last. The page has its own table of assets. -#}
{%- set summary, rest = [], [] -%}
{%- for block in picture['blocks'][1:] | reject('in', trust) -%}
    {%- if 'text' in block and summary | length == loop.index0 -%}
        {%- do summary.append(block) -%}
    {%- elif not block.get('of_assets') -%}
        {%- do rest.append(block) -%}
    {%- endif -%}
{%- endfor -%}
{%- do rest.append({'title': 'Unaffected', 'list': [unaffected | join(', ')]}) if unaffected -%}

<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'">
<title>{{ headline }}</title>
<style>{{ dbt_impact.page_style() }}</style>
</head>
<body>
<header>
  <p class="eyebrow">{{ picture['heading'] }}</p>
  <button id="theme" type="button" hidden></button>
  <h1>{{ headline }}</h1>
  {{ dbt_impact._html_blocks(summary) }}
</header>
<main>
<section id="trust" class="card" aria-label="Coverage and gaps">
  <div class="measures">
    <p class="{{ 'complete' if answer['complete'] else 'incomplete' }}">{{ dbt_impact.completeness_text(answer) }}</p>
    {%- for covered, total, words in trust[0]['fractions'] %}
    <p class="measure">
      <b>{{ covered }}/{{ total }}</b> {{ words }}
      <span class="bar"><span style="width: {{ 100 * covered // (total or 1) }}%"></span></span>
    </p>
    {%- endfor %}
  </div>
  {#- The gaps that could hide an asset are in plain sight. Any others are one click away. #}
  {%- for block in trust if block.get('list') %}
  <details{{ ' open' if block['could_hide'] }}>
    <summary>{{ block['title'] }} ({{ block['list'] | length }})</summary>
    <div class="gaps" tabindex="0">{{ dbt_impact._html_blocks([{'list': block['list']}]) }}</div>
  </details>
  {%- endfor %}
</section>
<div id="workspace">
  <section id="graph-card" class="card" aria-label="Graph" hidden>
    <div id="controls" role="search">
      <input id="search" type="search" aria-label="Search" placeholder="Asset, column or owner">
      <select id="audience" aria-label="Audience"><option value="">Every audience</option></select>
      <select id="effect" aria-label="Effect"><option value="">Every effect</option></select>
      <span id="matches" role="status"></span>
    </div>
    <div id="viewport"><div id="graph"></div></div>
    <div id="under"><ul id="legend" aria-label="Kinds of edge"></ul><span id="further"></span></div>
  </section>
  <aside id="detail" class="card" aria-label="The chosen asset" aria-live="polite" hidden></aside>
  {% if picture['ranked'] -%}
<section id="ranked" class="card" aria-label="Ranked assets">
<table>
<thead><tr><th scope="col">Asset</th>
  {%- for title in picture['fields'].values() %}<th scope="col">{{ title }}</th>{% endfor -%}
</tr></thead>
<tbody>
{%- for node in picture['ranked'] %}
<tr data-index="{{ node['index'] }}"><th scope="row">{{ node['name'] | e }}</th>
  {%- for field in picture['fields'] -%}
  {%- set value = node[field] | join(', ') if field in ('effects', 'columns') else node[field] -%}
  <td class="{{ field }}">{{ one_line(value or '-') | e }}</td>
  {%- endfor -%}
</tr>
{%- endfor %}
</tbody>
</table>
</section>
  {%- endif %}
  {%- if rest %}
  <section id="rest" class="card" aria-label="More">{{ dbt_impact._html_blocks(rest) }}</section>
  {%- endif %}
</div>
</main>
<footer>{{ dbt_impact._html_blocks(trust[-1:]) }}</footer>
<script id="data" type="application/json">{{ tojson({
    'nodes': picture['nodes'],
    'edges': picture['edges'],
    'steps': picture['steps'],
    'isUpstream': picture['is_upstream'],
    'startLabel': picture['start_label'],
    'hopLabel': picture['hop_label'],
    'advice': {} if picture['is_upstream'] else dbt_impact.effect_advice(),
    'unaffected': unaffected,
    'beyond': answer.get('beyond_max_hops', 0),
}) | replace('<', '\\u003c') }}</script>
<script type="module">{{ dbt_impact.page_script() }}</script>
</body>
</html>
{%- endmacro %}


{# Blocks as a fragment of HTML. #}
{% macro _html_blocks(blocks) -%}
{%- set one_line = dbt_impact.one_line -%}
{%- for block in blocks -%}
    {%- if block['title'] %}<h2>{{ one_line(block['title']) | e }}</h2>{% endif -%}
    {%- if 'rows' in block -%}
        <table><thead><tr>
        {%- for cell in block['header'] %}<th scope="col">{{ one_line(cell) | e }}</th>{% endfor -%}
        </tr></thead>
        {%- for row in block['rows'] -%}
        <tr>{% for cell in row %}<td>{{ one_line(cell) | e }}</td>{% endfor %}</tr>
        {%- endfor -%}
        </table>
    {%- elif 'code' in block -%}
        <pre>{% for line in block['code'] %}{{ one_line(line) | e }}{{ '\n' }}{% endfor %}</pre>
    {%- elif 'list' in block -%}
        <ul>{% for entry in block['list'] %}<li>{{ one_line(entry) | e }}</li>{% endfor %}</ul>
    {%- else -%}
        <p{{ ' class="warning"' if block['is_warning'] }}>{{ one_line(block['text']) | e }}</p>
    {%- endif -%}
{%- endfor -%}
{%- endmacro %}
