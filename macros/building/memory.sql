{#
    What the last whole refresh published in a store: no rows before the first one, and null for a
    column that an older release did not have. `columns` maps each name to its type.
#}
{% macro last_published(name, columns) -%}
    {#- dbt's cached relation quotes its name, which on Snowflake would make the store's name lower case. -#}
    {%- set refresh = dbt_impact.existing_table('impact_refresh') and dbt_impact.own_relation('impact_refresh') -%}
    {%- set store = refresh and load_relation(dbt_impact.store_beside(refresh, name)) -%}
    {%- if store -%}
        select {{ dbt_impact.columns_or_nulls(store, columns) }}
        {{ dbt_impact.from_store(refresh, name) }}
    {%- else -%}
        {{ dbt_impact.no_rows(columns) }}
    {%- endif -%}
{%- endmacro %}


{# The same for a model's own table, without the `ref` that would make it its own parent. #}
{% macro last_built(name, columns) -%}
    {%- set relation = dbt_impact.existing_table(name) -%}
    {%- if relation -%}
        select {{ dbt_impact.columns_or_nulls(relation, columns) }}
        from {{ relation }}
    {%- else -%}
        {{ dbt_impact.no_rows(columns) }}
    {%- endif -%}
{%- endmacro %}


{% macro columns_or_nulls(relation, columns) %}
    {% set present = adapter.get_columns_in_relation(relation) | map(attribute='name') | map('lower') | list %}
    {% set expressions = [] %}
    {% for name, type in columns.items() %}
        {# Names that came from Postgres's catalog keep its C collation, which a walk cannot mix with another. #}
        {% do expressions.append(
            dbt_impact.null_as(type) ~ ' as ' ~ name if name not in present
            else name ~ ' collate "default" as ' ~ name if type == 'text' and target.type == 'postgres'
            else name
        ) %}
    {% endfor %}
    {{ return(expressions | join(', ')) }}
{% endmacro %}
