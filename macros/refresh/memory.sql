{#
    The stored rows of a table, without the `ref` that would make a model its own parent. An
    operation passes `registry_path()` as `path`.

    `formerly` says where the first release kept them: its `table`, and if need be a `where` and
    `renamed` columns, from new name to old. Those rows count until the table has some of its own.
    A model that removes repeats says `always`, and so also gets what that release wrote after a rollback.
#}
{% macro last_built(name, columns, formerly=none, path=none) -%}
    {%- set relation = dbt_impact.existing_table(name, path) -%}
    {%- set former = formerly and dbt_impact.existing_table(formerly['table'], path) -%}
    {%- if relation -%}
        select {{ dbt_impact.columns_or_nulls(relation, columns) }}
        from {{ relation }}
        {{ 'union all' if former }}
    {% endif -%}
    {%- if former -%}
        select {{ dbt_impact.columns_or_nulls(former, columns, formerly.get('renamed', {})) }}
        from {{ former }}
        where {{ formerly.get('where', '1 = 1') }}
            {{ 'and (select count(*) from ' ~ relation ~ ') = 0' if relation and not formerly.get('always') }}
    {%- elif not relation -%}
        {{ dbt_impact.no_rows(columns) }}
    {%- endif -%}
{%- endmacro %}


{#
    A state table's rows, for another model. While its `input` var is unset the table's model is
    disabled, and what it stored earlier still counts.
#}
{% macro state_rows(name, columns, input, formerly=none) -%}
    {%- if dbt_impact.is_set(input) -%}
        select {{ columns | join(', ') }} from {{ dbt_impact.own_ref(name) }}
    {%- else -%}
        {{ dbt_impact.last_built(name, columns, formerly) }}
    {%- endif -%}
{%- endmacro %}


{% macro columns_or_nulls(relation, columns, renamed={}) %}
    {% set present = dbt_impact.column_names(relation) %}
    {% set expressions = [] %}
    {% for name, type in columns.items() %}
        {# Names that came from Postgres's catalog keep its C collation, which a walk cannot mix with another. #}
        {% set stored = renamed.get(name, name) %}
        {% do expressions.append((
            dbt_impact.null_as(type) if stored not in present
            else stored ~ ' collate "default"' if type == 'text' and target.type == 'postgres'
            else stored
        ) ~ ' as ' ~ name) %}
    {% endfor %}
    {{ return(expressions | join(', ')) }}
{% endmacro %}


{# It is emptied and not dropped, because Postgres would drop the views on it too. #}
{% macro empty_former_table(name) %}
    {% set former = dbt_impact.existing_table(name) %}
    {% set unbuilt = model['depends_on']['nodes'] | select('in', graph.nodes)
        | reject('in', selected_resources) | list %}
    {% if former and not unbuilt and not dbt_impact.is_empty_or_sample() %}
        {% do dbt_impact.delete_rows(former, '1 = 1') %}
    {% endif %}
{% endmacro %}
