{% macro header_key(header) %}
    {{ return(modules.re.sub('[\\s_-]+', '_', header | replace('\ufeff', '') | trim | lower)) }}
{% endmacro %}


{#
    Where an input's rows are: `rows`, which can follow `from`, and the `columns` that it has of the
    `wanted` ones, whatever their case or padding. They are in its table, or else in a seed's file if
    dbt's loader did not carry that over as it is written.
#}
{% macro open_input(var_name, relation, wanted, required) %}
    {% set label = dbt_impact.input_label(var_name) %}
    {% if not dbt_impact.relation_exists(relation) %}
        {% do dbt_impact.raise_error(
            label ~ ' is not in the warehouse, or this role cannot see ' ~ relation.render()
            ~ '. Build it with the registry: ' ~ dbt_impact.refresh_command()
        ) %}
    {% endif %}

    {% set columns = adapter.get_columns_in_relation(relation) %}
    {% set names = columns | map(attribute='name') | list %}
    {% set loaded = {} %}
    {% for key, place in dbt_impact.header_places(label, names, wanted).items() %}
        {% do loaded.update({key: columns[place]}) %}
    {% endfor %}

    {% set seed = dbt_impact.input_seed(var_name) %}
    {% set file = dbt_impact.seed_file(seed, wanted, required) if seed %}
    {% set missing = required | reject('in', loaded) | list %}
    {% if missing and not file %}
        {% do dbt_impact.raise_error(
            label ~ ' is missing the required column ' ~ missing | join(' and ') ~ '. Its header is: '
            ~ names | join(', ') ~ '. Add or rename the column, then build with --full-refresh.'
        ) %}
    {% endif %}
    {{ return(
        (seed and dbt_impact.rows_as_written(label, file, relation, loaded, wanted))
        or {'rows': relation.render(), 'columns': loaded}
    ) }}
{% endmacro %}


{# The position of each wanted column that a header has, in the header's order. #}
{% macro header_places(label, header, wanted) %}
    {% set places = {} %}
    {% for name in header %}
        {% set key = dbt_impact.header_key(name) %}
        {% if key in places %}
            {% do dbt_impact.raise_error(label ~ ' has two columns named ' ~ key ~ '. Remove one.') %}
        {% elif key in wanted %}
            {% do places.update({key: loop.index0}) %}
        {% endif %}
    {% endfor %}
    {{ return(places) }}
{% endmacro %}
