{# A picture as a Mermaid flowchart. Its caption holds the headline and coverage, so that it can be pasted alone. #}
{% macro render_mermaid(picture, answer) %}
    {# Each audience has a shape as well as a colour. Text colours are set, for a dark page's sake. #}
    {% set looks = {
        'caption': ('[', ']', 'fill:none,stroke:none'),
        'start': ('[(', ')]', 'fill:#1f2937,stroke:#9ca3af,color:#ffffff'),
        'payment': ('{{', '}}', 'fill:#fee2e2,stroke:#b91c1c,stroke-width:3px,color:#111827'),
        'customer': ('([', '])', 'fill:#ffedd5,stroke:#c2410c,stroke-width:3px,color:#111827'),
        'external': ('>', ']', 'fill:#f3e8ff,stroke:#7e22ce,stroke-width:2px,color:#111827'),
        'executive': ('[[', ']]', 'fill:#dbeafe,stroke:#1d4ed8,stroke-width:2px,color:#111827'),
        'unclassified': ('[/', '/]', 'fill:#fef9c3,stroke:#854d0e,stroke-dasharray:4 3,color:#111827'),
        'internal': ('(', ')', 'fill:#ccfbf1,stroke:#0f766e,color:#111827'),
        'pipeline': ('[', ']', 'fill:#f3f4f6,stroke:#6b7280,color:#111827'),
    } %}
    {% set arrows = {
        'copy': '-->', 'transform': '==>', 'inspect': '--o', 'read': '-->', 'blocked': '-.-x', 'unknown': '-.-o',
    } %}

    {% set folded = dbt_impact._folded_picture(picture) %}
    {% set trust = dbt_impact.coverage_and_gap_blocks(answer, 'mermaid') %}
    {% set warnings = picture['blocks'] | selectattr('is_warning') | map(attribute='text') | list %}
    {% set caption = [picture['blocks'][0]['text']] + warnings[:3] + [
        warnings[3:] | length ~ ' more warnings are in format: text.' if warnings[3:],
        dbt_impact.cut_text(answer),
        'Folded, and not every edge is drawn. format: html has it all.' if folded['is_thinned'],
        trust[0]['text'],
        trust[-1]['text'],
    ] %}
    {% set lines = [
        "%%{init: {'flowchart': {'wrappingWidth': 800}}}%%",
        'flowchart TB',
        '    caption["' ~ dbt_impact._mermaid_label(caption, 600) ~ '"]',
    ] + (['    subgraph lineage[" "]', '    direction LR'] if folded['boxes'] else []) %}

    {% set classes = {'caption': ['caption']} %}
    {% for box in folded['boxes'] %}
        {% set node, count = box['nodes'][0], box['nodes'] | length %}
        {% set holds = box['nodes'] | selectattr('flag', 'in', ['hold', 'hold?']) | list | length %}
        {% set decision = node.get('decision') if not picture['is_upstream'] and node.get('decision') != '-' %}
        {% set label = [
            count ~ ' more: ' ~ box['group'] ~ (', ' ~ holds ~ ' to hold' if holds else ''),
            'such as ' ~ node['name'],
        ] if count > 1 else [
            node['name'],
            dbt_impact.some_of(node['columns'], 3),
            [node['audience'], decision, node['flag'] if node['flag'] in ('dropped', 'suspect')] | select | join(', '),
            node.get('message'),
            'on bad data: ' ~ node['ran'] if node.get('ran'),
        ] %}
        {% set class = 'start' if node['is_start']
            else node['audience'] if node['audience'] in looks else 'unclassified' %}
        {% set opening, closing = looks[class][:2] %}
        {% do lines.append('    ' ~ box['id'] ~ opening ~ '"' ~ dbt_impact._mermaid_label(label) ~ '"' ~ closing) %}
        {% do classes.setdefault(class, []).append(box['id']) %}
    {% endfor %}

    {% for link in folded['links'] %}
        {% set ends = [link['to'], link['from']] if picture['is_upstream'] else [link['from'], link['to']] %}
        {% do lines.append(
            '    ' ~ ends[0] ~ ' ' ~ arrows.get(link['kinds'][0], '-.->')
            ~ '|"' ~ dbt_impact._mermaid_label([link['kinds'] | join(', ')]) ~ '"| ' ~ ends[1]
        ) %}
    {% endfor %}
    {% if folded['boxes'] %}
        {% do lines.extend(['    end', '    caption ~~~ lineage', '    style lineage fill:none,stroke:none']) %}
    {% endif %}

    {% for class, ids in classes.items() %}
        {% do lines.append('    classDef is_' ~ class ~ ' ' ~ looks[class][2]) %}
        {% do lines.append('    class ' ~ ids | join(',') ~ ' is_' ~ class) %}
    {% endfor %}
    {{ return(lines | join('\n')) }}
{% endmacro %}


{#
    Fit a picture into a diagram that can be read. `boxes` stand for one node each, or for the rest
    of a group, and `links` join boxes. Every node is in exactly one box.
#}
{% macro _folded_picture(picture) %}
    {% set most_unfolded, most_kept, most_starts, most_urgent = 30, 16, 8, 7 %}
    {% set most_links, most_folds, most_into_a_fold = 60, 8, 2 %}
    {% set nodes, ranked = picture['nodes'], picture['ranked'] | rejectattr('is_start') | list %}

    {# These keep a box: the starts, then suspects and the highest consumers, then their paths, then the nearest. #}
    {% set urgent = (
        ranked | selectattr('flag', 'eq', 'suspect') | list
        + ranked | rejectattr('audience', 'in', ['pipeline', none]) | list
        + ranked | selectattr('flag') | list
    )[:most_urgent] %}
    {% set wanted = (nodes | selectattr('is_start') | map(attribute='index') | list)[:most_starts]
        + urgent | map(attribute='index') | list
        + urgent | map(attribute='path') | sum(start=[])
        + ranked | sort(attribute='hops') | map(attribute='index') | list %}
    {% set kept = (wanted | unique | list)[:most_kept] if nodes | length > most_unfolded else range(nodes | length) %}

    {% set boxes, box_of, folds = {}, {}, {} %}
    {% for node in nodes %}
        {% set group = node['group'] if node['group'] in folds or folds | length < most_folds else 'other' %}
        {% set id = 'n' ~ node['index'] if node['index'] in kept
            else folds.setdefault(group, 'more' ~ folds | length) %}
        {% do boxes.setdefault(id, {'id': id, 'group': group, 'nodes': []})['nodes'].append(node) %}
        {% do box_of.update({node['index']: id}) %}
    {% endfor %}

    {# With too many edges, only the last step of each path is drawn. #}
    {% set is_thinned = folds | length > 0 or picture['edges'] | length > most_links %}
    {% set links, arrivals = {}, {} %}
    {% for edge in picture['edges']
        if not is_thinned or nodes[edge['to']]['path'][-2:] == [edge['from'], edge['to']] %}
        {% set pair = (box_of[edge['from']], box_of[edge['to']]) %}
        {% set senders = arrivals.setdefault(pair[1], []) %}
        {% if pair in links or not is_thinned or (pair[0] != pair[1] and senders | length < most_into_a_fold) %}
            {% do senders.extend([] if pair in links else [pair[0]]) %}
            {% do links.setdefault(pair, []).extend(edge['kinds']) %}
        {% endif %}
    {% endfor %}
    {{ return({
        'boxes': boxes.values() | list, 'links': dbt_impact.picture_edges(links), 'is_thinned': is_thinned,
    }) }}
{% endmacro %}


{#
    Lines that Mermaid shows as written. A label is read as Mermaid, Markdown and HTML in turn, so
    whatever means something to one of them becomes a character code. That includes the space in
    "direction LR", a statement even inside quotes. Mermaid 11 looks for emphasis, formulas, icons,
    line breaks and its own code marks after it has decoded, so a zero-width space parts those.
    Each line is cut to `length`, since Mermaid refuses a diagram of over 50,000 characters.
#}
{% macro _mermaid_label(lines, length=200) %}
    {% set ascii = ' !"#$%&\'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ'
        ~ '[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~' %}
    {% set special = [
        '[!"#$%&*+<=>@\\[\\\\\\]`{|}~]',
        '(?<![^\\W_])[-_]|[-_](?![^\\W_])',
        ':(?! |[0-9][0-9] )',
        '(?<=direction) |(?<=www)[.]|(?<=[0-9])[.)](?= )',
    ] | join('|') %}
    {% set shown = [] %}
    {% for line in lines | select %}
        {% set text = dbt_impact.one_line(line).split() | join(' ') %}
        {% set text = modules.re.sub('([$](?=[$])|:(?=fa-)|\\\\(?=n)|[\ufb02\u00b6])', '\\1\ufeff', text) %}
        {% set text = modules.re.sub('[*]+|(?<!\\w)_+|_+(?!\\w)', '\ufeff\\g<0>\ufeff', text) %}
        {% set parts = [] %}
        {% for part in modules.re.split('(' ~ special ~ ')', text) %}
            {% do parts.append(part if loop.index is odd else '#' ~ (ascii.index(part) + 32) ~ ';') %}
        {% endfor %}
        {% set text = parts | join | replace('\ufeff', '#65279;') %}
        {% do shown.append(modules.re.sub('#[0-9]*$', '', text[:length]) ~ '...' if text | length > length else text) %}
    {% endfor %}
    {{ return(shown | join('<br>') or ' ') }}
{% endmacro %}
