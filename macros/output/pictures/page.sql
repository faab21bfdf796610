{#
    A picture as one page that needs nothing else. The verdict and the table are plain HTML, for a
    viewer that runs no scripts. The script draws the graph from inert JSON.
#}
{% macro render_html(picture, answer) -%}
{%- set parts = dbt_impact.page_parts(picture, answer) -%}
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'">
<title>{{ dbt_impact.html_text(parts['verdict']) }}</title>
<style>{{ dbt_impact.page_style() }}</style>
</head>
<body>
<header>
  <p class="eyebrow">{{ picture['heading'] }}</p>
  <button id="theme" type="button" hidden></button>
  <h1>{{ dbt_impact.html_text(parts['verdict']) }}</h1>
  {{ dbt_impact.html_blocks(parts['summary']) }}
</header>
<main>
{{ dbt_impact.page_trust(answer) }}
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
  {{ dbt_impact.page_table(picture) }}
  {%- if parts['rest'] %}
  <section id="rest" class="card" aria-label="More">{{ dbt_impact.html_blocks(parts['rest']) }}</section>
  {%- endif %}
</div>
</main>
<footer>{{ dbt_impact.html_blocks([dbt_impact.registry_block(answer)]) }}</footer>
<script id="data" type="application/json">{{ dbt_impact.page_data(picture, answer) }}</script>
<script type="module">
{{- dbt_impact.page_state_script() }}
{{- dbt_impact.page_graph_script() }}
{{- dbt_impact.page_detail_script() }}
{{- dbt_impact.page_controls_script() -}}
</script>
</body>
</html>
{%- endmacro %}


{#
    The answer's blocks by their place on the page: the paragraphs under the headline stay there,
    and the rest go last. Trust and the tables of assets are left out, as the page has its own.
#}
{% macro page_parts(picture, answer) %}
    {% set trust = dbt_impact.trust_blocks(answer, 'html') %}
    {% set summary, rest = [], [] %}
    {% for block in picture['blocks'][1:] | select | reject('in', trust) %}
        {% if 'text' in block and summary | length == loop.index0 %}
            {% do summary.append(block) %}
        {% elif 'rows' not in block or block['header'][0] != 'Asset' %}
            {% do rest.append(block) %}
        {% endif %}
    {% endfor %}
    {% set spared = answer.get('unaffected', []) | map(attribute='name') | list %}
    {{ return({
        'verdict': picture['blocks'][0]['headline'],
        'summary': summary,
        'rest': rest + ([dbt_impact.list_block('Unaffected', [spared | join(', ')])] if spared else []),
    }) }}
{% endmacro %}


{# A few gaps that could hide an asset are in plain sight. Any others are one click away. #}
{% macro page_trust(answer) -%}
<section id="trust" class="card" aria-label="Coverage and gaps">
  <div class="measures">
    <p class="{{ 'complete' if answer['complete'] else 'incomplete' }}">{{ dbt_impact.completeness_text(answer) }}</p>
    {%- for fraction in dbt_impact.coverage_fractions(answer) %}
    <p class="measure">
      <b>{{ fraction['covered'] }}/{{ fraction['total'] }}</b> {{ fraction['words'] }}
      <span class="bar"><span style="width: {{ 100 * fraction['covered'] // (fraction['total'] or 1) }}%"></span></span>
    </p>
    {%- endfor %}
  </div>
  {%- for block in dbt_impact.gap_blocks(answer['gaps'], 'html') %}
  {%- if block %}
  <details{{ ' open' if loop.first }}>
    <summary>{{ block['title'] }} ({{ block['list'] | length }})</summary>
    <div class="gaps" tabindex="0">{{ dbt_impact.html_blocks([dict(block, title=none)]) }}</div>
  </details>
  {%- endif %}
  {%- endfor %}
</section>
{%- endmacro %}


{% macro page_table(picture) -%}
{%- if picture['ranked'] -%}
<section id="ranked" class="card" aria-label="Ranked assets">
<table>
<thead><tr><th scope="col">Asset</th>
  {%- for field, title in picture['fields'] %}<th scope="col">{{ title }}</th>{% endfor -%}
</tr></thead>
<tbody>
{%- for node in picture['ranked'] %}
<tr data-index="{{ node['index'] }}"><th scope="row">{{ node['name'] | e }}</th>
  {%- for field, title in picture['fields'] -%}
  {%- set value = node[field] | join(', ') if field in ('effects', 'columns') else node[field] -%}
  <td class="{{ field }}">{{ dbt_impact.html_text(value or '-') }}</td>
  {%- endfor -%}
</tr>
{%- endfor %}
</tbody>
</table>
</section>
{%- endif -%}
{%- endmacro %}


{# With no `<` in it, nothing that a user wrote can end the element. #}
{% macro page_data(picture, answer) %}
    {{ return(tojson({
        'nodes': picture['nodes'],
        'edges': picture['edges'],
        'isUpstream': picture['is_upstream'],
        'startLabel': picture['start_label'],
        'hopLabel': picture['hop_label'],
        'advice': {} if picture['is_upstream'] else dbt_impact.effect_names(),
        'unaffected': answer.get('unaffected', []) | map(attribute='name') | list,
        'beyond': answer.get('beyond_max_hops', 0),
    }) | replace('<', '\\u003c')) }}
{% endmacro %}
