{% macro render_markdown(blocks) %}
    {% set escape = dbt_impact._markdown_text %}
    {% set parts = [] %}
    {% for block in blocks %}
        {% if block['title'] %}
            {% do parts.append('**' ~ escape(block['title']) ~ '**') %}
        {% endif %}
        {% set lines = [] %}
        {% if 'rows' in block %}
            {% for row in [block['header']] + block['rows'] %}
                {% set cells = [] %}
                {% for cell in row %}
                    {% do cells.append(escape(cell)) %}
                {% endfor %}
                {% do lines.append('| ' ~ cells | join(' | ') ~ ' |') %}
            {% endfor %}
            {% do lines.insert(1, '|' ~ ' --- |' * block['header'] | length) %}
        {% elif 'code' in block %}
            {% set ticks = modules.re.findall('`+', block['code'] | join('\n')) | map('length') | list %}
            {% set fence = '`' * ((ticks + [2]) | max + 1) %}
            {% do lines.extend([fence] + block['code'] + [fence]) %}
        {% elif 'list' in block %}
            {% for entry in block['list'] %}
                {% set link = (block['links'] or [])[loop.index0] %}
                {% set is_safe = link and modules.re.fullmatch('https?://[^\\s<>\\x00-\\x1f]+', link) %}
                {% do lines.append('- ' ~ escape(entry) ~ (' <' ~ link ~ '>' if is_safe else ' ' ~ escape(link) if link else '')) %}
            {% endfor %}
        {% else %}
            {% do lines.append(('### ' if 'headline' in block else '') ~ escape(block['text'])) %}
        {% endif %}
        {% do parts.append(lines | join('\n')) %}
    {% endfor %}
    {{ return(parts | join('\n\n')) }}
{% endmacro %}


{# Text that Markdown shows as written. An underscore inside a word needs no escape. #}
{% macro _markdown_text(text) %}
    {% set re = modules.re %}
    {% set text = dbt_impact.one_line(text) | trim %}
    {% set text = re.sub('[\\\\`*\\[\\]|~#$]|(?<![^\\W_])_|_(?![^\\W_])|^[-+](?= |-)', '\\\\\\g<0>', text) %}
    {% set text = re.sub('^(\\d+)([.)] )', '\\1\\\\\\2', text) %}
    {{ return(text | replace('&', '&amp;') | replace('<', '&lt;') | replace('>', '&gt;')) }}
{% endmacro %}
