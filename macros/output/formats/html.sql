{# Blocks as a fragment of HTML. #}
{% macro html_blocks(blocks) -%}
{%- set escape = dbt_impact.html_text -%}
{%- for block in blocks -%}
    {%- if block['title'] %}<h2>{{ escape(block['title']) }}</h2>{% endif -%}
    {%- if 'rows' in block -%}
        <table><thead><tr>{% for cell in block['header'] %}<th scope="col">{{ escape(cell) }}</th>{% endfor %}</tr></thead>
        {%- for row in block['rows'] %}<tr>{% for cell in row %}<td>{{ escape(cell) }}</td>{% endfor %}</tr>{% endfor -%}
        </table>
    {%- elif 'code' in block -%}
        <pre>{% for line in block['code'] %}{{ escape(line) ~ '\n' }}{% endfor %}</pre>
    {%- elif 'list' in block -%}
        <ul>{% for entry in block['list'] %}<li>{{ escape(entry) }}</li>{% endfor %}</ul>
    {%- else -%}
        <p{{ ' class="warning"' if block['is_warning'] }}>{{ escape(block['text']) }}</p>
    {%- endif -%}
{%- endfor -%}
{%- endmacro %}


{% macro html_text(text) %}
    {{ return(dbt_impact.one_line(text) | e | string) }}
{% endmacro %}
