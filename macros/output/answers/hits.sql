{# The term, table or columns that an answer is about. #}
{% macro subject_text(answer) %}
    {% if answer['changes'] | length > 1 %}
        {{ return(answer['changes'] | length ~ ' changes') }}
    {% elif answer['term'] %}
        {{ return('Term "' ~ answer['term'] ~ '"') }}
    {% endif %}
    {% set table, column = answer['table'], answer['column'] %}
    {{ return(
        table if not column else table ~ '.' ~ column if column is string else table ~ ' (' ~ column | join(', ') ~ ')'
    ) }}
{% endmacro %}


{# The sentences under a headline: how the hits divide, and the state of the column. #}
{% macro summary_text(answer) %}
    {% set counts = [] %}
    {% for class, number in answer['counts'].items() if number or class != 'blocked' %}
        {% do counts.append(number ~ ' ' ~ class) %}
    {% endfor %}
    {% set total = answer['counts'].values() | sum %}
    {% set sentences = [counts | join(', ') ~ '.'] if total else [] %}
    {% if total and total == answer['counts']['inherited'] and answer['direction'] == 'downstream'
        and not (answer['column'] or answer['term'] or answer['changes']) %}
        {% set sentences = [
            'The question is about the whole table, so everything downstream counts. Add '
                ~ ('.COLUMN' if dbt_impact.is_without_project() else 'column') ~ ' to narrow it.'
        ] %}
    {% endif %}

    {% if answer['term'] %}
        {% set places = [] %}
        {% for mapping in answer['mappings'] %}
            {% do places.append(mapping['name'] ~ ('' if mapping['column'] == '*' else '.' ~ mapping['column'])) %}
        {% endfor %}
        {% set origins = answer['mappings'] | map(attribute='origin') | select | unique | list %}
        {% do sentences.append('The term lives in ' ~ dbt_impact.some_of(places, 10) ~ '.') %}
        {% do sentences.append(
            'It is ambiguous: this answer covers its ' ~ origins | length ~ ' origins, '
            ~ dbt_impact.some_of(origins, 10) ~ '.'
        ) if answer['ambiguous'] %}
    {% endif %}

    {% if answer['asset_state'] == 'departed' %}
        {% do sentences.append(
            answer['table'] ~ ' has left the project, so this answer is from memory. It was last seen '
            ~ dbt_impact.local_time(answer['asset_last_seen_at']) ~ '.'
            ~ (' For the readers of its other columns, leave out column.'
                if answer['column'] and answer['direction'] == 'downstream' else '')
        ) %}
    {% elif answer['column_state'] == 'dropped' %}
        {% set seen = answer['column_last_seen_at'] %}
        {% do sentences.append(('One of its columns' if answer['term'] else 'The column') ~ ' is dropped; ' ~ (
            'it was last seen ' ~ dbt_impact.local_time(seen) if seen else 'no refresh ever saw it'
        ) ~ '.') %}
    {% endif %}
    {{ return((sentences + [dbt_impact.cut_text(answer)]) | select | join(' ')) }}
{% endmacro %}


{% macro cut_text(answer) %}
    {{ return(
        'Cut at max_hops ' ~ answer['max_hops'] ~ ': ' ~ answer['beyond_max_hops'] ~ ' more not shown.'
        if answer['truncated'] else none
    ) }}
{% endmacro %}


{#
    Which hits get a row, and a sentence for each group of the rest. Text folds inherited pipeline
    models under their cause, and sums up a long list of others. A consumer always has its row.
#}
{% macro folded_hits(hits, format) %}
    {% if format != 'text' %}
        {{ return({'rows': hits, 'folds': []}) }}
    {% endif %}
    {% set rows, folds = [], {} %}
    {% set pipeline = namespace(rows=0) %}
    {% for hit in hits %}
        {% set is_inherited = hit['effects'] | reject('in', ['inherited', 'blocked']) | list == [] %}
        {% if hit['audience'] != 'pipeline' or hit['on_incident'] %}
            {% do rows.append(hit) %}
        {% elif hit['resource_type'] == 'bi_dataset' %}
            {% do folds.setdefault('in BI tools', []).append(hit['name']) %}
        {% elif is_inherited and hit['hops'] > 1 %}
            {# The cause is the first asset on the path that is affected as a whole. #}
            {% set cause = hit['path'][1:-1] | selectattr('column', 'eq', '*') | first | default(hit['path'][-2]) %}
            {% set label = hit['effects'] | join(', ') ~ ' through ' ~ cause['name'] %}
            {% do folds.setdefault(label, []).append(hit['name']) %}
        {% elif pipeline.rows < 15 %}
            {% set pipeline.rows = pipeline.rows + 1 %}
            {% do rows.append(hit) %}
        {% else %}
            {% do folds.setdefault('more with ' ~ hit['effects'][0], []).append(hit['name']) %}
        {% endif %}
    {% endfor %}

    {% set sentences = [] %}
    {% for label, names in (folds.items() | list)[:12] %}
        {% do sentences.append(names | length ~ ' ' ~ label ~ ': ' ~ dbt_impact.some_of(names, 6)) %}
    {% endfor %}
    {% set rest = (folds.values() | list)[12:] | map('length') | sum %}
    {% do sentences.append(rest ~ ' others; ' ~ dbt_impact.argument_text('format', 'json') ~ ' lists them all') if rest %}
    {{ return({'rows': rows, 'folds': sentences}) }}
{% endmacro %}


{# A hit's columns in a cell: `all` for a table that is affected as a whole. #}
{% macro columns_text(hit, most) %}
    {% set as_a_whole = hit['via'] | selectattr('own_column', 'eq', '*')
        | rejectattr('effect', 'in', ['mention', 'blocked']) | list %}
    {{ return('all' if as_a_whole and hit['materialization'] else dbt_impact.some_of(hit['columns'], most) or '-') }}
{% endmacro %}


{# The link of each hit that has one, and for an imported report the tiles that are hit, with their fields. #}
{% macro tile_block(hits, most=1000) %}
    {% set entries, links = [], [] %}
    {% for hit in hits if hit['tiles'] or (hit['url'] and ('tiles' in hit or most > 2)) %}
        {% set tiles = [] %}
        {% for tile in hit['tiles'] %}
            {% set fields = dbt_impact.some_of(tile['fields'], most) %}
            {% do tiles.append(fields if tile['tile'] == hit['name'] else tile['tile'] ~ (' (' ~ fields ~ ')' if fields else '')) %}
        {% endfor %}
        {% do entries.append([hit['name'], dbt_impact.some_of(tiles, most)] | select | join(': ') ~ '.') %}
        {% do links.append(hit['url']) %}
    {% endfor %}
    {{ return({'title': 'Tiles and links', 'list': entries, 'links': links}) }}
{% endmacro %}


{# The agreed decision, or the policy's suggestion marked as one. #}
{% macro decision_text(asset) %}
    {% if asset['on_incident'] %}
        {{ return(asset['on_incident']) }}
    {% elif asset['suggested_on_incident'] %}
        {{ return(asset['suggested_on_incident'] ~ ' (suggested)') }}
    {% endif %}
    {{ return('-' if asset['audience'] == 'pipeline' else 'not agreed') }}
{% endmacro %}
