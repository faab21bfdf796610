{# A picture as a Mermaid flowchart. Its caption holds the verdict, so that it can travel alone. #}
{% macro render_mermaid(picture, answer) %}
    {% set folded = dbt_impact.folded_picture(picture) %}
    {% set looks = dbt_impact.mermaid_looks() %}
    {% set caption = [picture['blocks'][0]['text']] + picture['blocks'] | selectattr('is_warning') | map(attribute='text') | list %}
    {% set caption = caption[:4] + [
        (caption | length - 4) ~ ' more warnings are in format: text.' if caption[4:],
        dbt_impact.cut_text(answer),
        'Folded, and not every edge is drawn. format: html has it all.' if folded['is_thinned'],
        dbt_impact.trust_blocks(answer, 'mermaid')[0]['text'],
        dbt_impact.registry_block(answer)['text'],
    ] %}
    {% set lines = [
        "%%{init: {'flowchart': {'wrappingWidth': 800}}}%%",
        'flowchart TB',
        '    caption["' ~ dbt_impact.mermaid_label(caption, 600) ~ '"]',
    ] + (['    subgraph lineage[" "]', '    direction LR'] if folded['boxes'] else []) %}

    {% set classes = {'caption': ['caption']} %}
    {% for box in folded['boxes'] %}
        {% set node = box['nodes'][0] %}
        {% set class = 'start' if node['is_start'] else node['audience'] if node['audience'] in looks else 'unclassified' %}
        {% set opening, closing = looks[class]['shape'] %}
        {% set label = dbt_impact.mermaid_label(dbt_impact.box_lines(box, picture), 200) %}
        {% do lines.append('    ' ~ box['id'] ~ opening ~ '"' ~ label ~ '"' ~ closing) %}
        {% do classes.setdefault(class, []).append(box['id']) %}
    {% endfor %}

    {% set arrows = {'copy': '-->', 'transform': '==>', 'inspect': '--o', 'read': '-->', 'blocked': '-.-x', 'unknown': '-.-o'} %}
    {% for link in folded['links'] %}
        {% set ends = [link['to'], link['from']] if picture['is_upstream'] else [link['from'], link['to']] %}
        {% do lines.append(
            '    ' ~ ends[0] ~ ' ' ~ arrows.get(link['kinds'][0], '-.->')
            ~ '|"' ~ dbt_impact.mermaid_text(link['kinds'] | join(', ')) ~ '"| ' ~ ends[1]
        ) %}
    {% endfor %}
    {% if folded['boxes'] %}
        {% do lines.extend(['    end', '    caption ~~~ lineage', '    style lineage fill:none,stroke:none']) %}
    {% endif %}

    {% for class, ids in classes.items() %}
        {% do lines.append('    classDef is_' ~ class ~ ' ' ~ looks[class]['style']) %}
        {% do lines.append('    class ' ~ ids | join(',') ~ ' is_' ~ class) %}
    {% endfor %}
    {{ return(lines | join('\n')) }}
{% endmacro %}


{% macro box_lines(box, picture) %}
    {% set nodes = box['nodes'] %}
    {% set node = nodes[0] %}
    {% if nodes | length > 1 %}
        {% set holds = nodes | selectattr('flag', 'in', ['hold', 'hold?']) | list | length %}
        {{ return([
            nodes | length ~ ' more: ' ~ box['group'] ~ (', ' ~ holds ~ ' to hold' if holds else ''),
            'such as ' ~ node['name'],
        ]) }}
    {% endif %}
    {% set decision = node.get('decision') if not picture['is_upstream'] and node.get('decision') != '-' %}
    {{ return([
        node['name'],
        dbt_impact.some_of(node['columns'], 3),
        [node['audience'], decision, node['flag'] if node['flag'] in ('dropped', 'suspect')] | select | join(', '),
        node.get('message'),
        'on bad data: ' ~ node['ran'] if node.get('ran'),
    ]) }}
{% endmacro %}


{# Each audience has a shape as well as a colour. Text colours are set, for a dark page's sake. #}
{% macro mermaid_looks() %}
    {{ return({
        'caption': {'shape': ('[', ']'), 'style': 'fill:none,stroke:none'},
        'start': {'shape': ('[(', ')]'), 'style': 'fill:#1f2937,stroke:#9ca3af,color:#ffffff'},
        'payment': {'shape': ('{{', '}}'), 'style': 'fill:#fee2e2,stroke:#b91c1c,stroke-width:3px,color:#111827'},
        'customer': {'shape': ('([', '])'), 'style': 'fill:#ffedd5,stroke:#c2410c,stroke-width:3px,color:#111827'},
        'external': {'shape': ('>', ']'), 'style': 'fill:#f3e8ff,stroke:#7e22ce,stroke-width:2px,color:#111827'},
        'executive': {'shape': ('[[', ']]'), 'style': 'fill:#dbeafe,stroke:#1d4ed8,stroke-width:2px,color:#111827'},
        'unclassified': {'shape': ('[/', '/]'), 'style': 'fill:#fef9c3,stroke:#854d0e,stroke-dasharray:4 3,color:#111827'},
        'internal': {'shape': ('(', ')'), 'style': 'fill:#ccfbf1,stroke:#0f766e,color:#111827'},
        'pipeline': {'shape': ('[', ']'), 'style': 'fill:#f3f4f6,stroke:#6b7280,color:#111827'},
    }) }}
{% endmacro %}


{# Lines are cut to a length, since Mermaid refuses a diagram of over 50,000 characters. #}
{% macro mermaid_label(lines, length) %}
    {% set parts = [] %}
    {% for line in lines | select %}
        {% set text = dbt_impact.mermaid_text(line) %}
        {% if text | length > length %}
            {% set text = modules.re.sub('#[0-9]*$', '', text[:length]) ~ '...' %}
        {% endif %}
        {% do parts.append(text) %}
    {% endfor %}
    {{ return(parts | join('<br>') or ' ') }}
{% endmacro %}


{#
    Text that Mermaid shows as written. A label is read as Mermaid, Markdown and HTML in turn, so
    whatever means something to one of them becomes a character code. That includes the space in
    "direction LR", a statement even inside quotes. Mermaid 11 looks for emphasis, formulas, icons,
    line breaks and its own code marks after it has decoded, so a zero-width space parts those.
#}
{% macro mermaid_text(text) %}
    {% set ascii = ' !"#$%&\'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~' %}
    {% set special = [
        '[!"#$%&*+<=>@\\[\\\\\\]`{|}~]',
        '(?<![^\\W_])[-_]|[-_](?![^\\W_])',
        ':(?! |[0-9][0-9] )',
        '(?<=direction) |(?<=www)[.]|(?<=[0-9])[.)](?= )',
    ] | join('|') %}
    {% set text = dbt_impact.one_line(text).split() | join(' ') %}
    {% set text = modules.re.sub('([$](?=[$])|:(?=fa-)|\\\\(?=n)|[\ufb02\u00b6])', '\\1\ufeff', text) %}
    {% set text = modules.re.sub('[*]+|(?<!\\w)_+|_+(?!\\w)', '\ufeff\\g<0>\ufeff', text) %}
    {% set parts = [] %}
    {% for part in modules.re.split('(' ~ special ~ ')', text) %}
        {% do parts.append(part if loop.index is odd else '#' ~ (ascii.index(part) + 32) ~ ';') %}
    {% endfor %}
    {{ return(parts | join | replace('\ufeff', '#65279;')) }}
{% endmacro %}
