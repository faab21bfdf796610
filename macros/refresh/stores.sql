{#
    The published graph is kept in stores, such as `impact_edges__store`. Each row of a store has the
    `refresh_id` of the refresh that wrote it, and the rows that count are those of the id in `impact_refresh`.
#}
{% macro store_beside(refresh, name) %}
    {{ return(refresh.incorporate(path={'identifier': name ~ '__store'}, type='table')) }}
{% endmacro %}


{# The `from` and `where` clauses that give the published rows of one store. #}
{% macro from_published(name, refresh=none) -%}
    {%- set refresh = refresh or ref('dbt_impact', 'impact_refresh') -%}
    from {{ dbt_impact.store_beside(refresh, name).render() }}
    where refresh_id = (select max(refresh.refresh_id) from {{ refresh.render() }} as refresh)
{%- endmacro %}


{#
    What the refresh before this one published in a store: no rows before the first refresh, and null
    for a column that an older release did not have. `columns` maps each name to its type.
#}
{% macro last_published(name, columns) -%}
    {#- dbt's cached relation quotes its name, which on Snowflake would make the store's name lower case. -#}
    {%- set refresh = dbt_impact.existing_table('impact_refresh') and dbt_impact.own_relation('impact_refresh') -%}
    {%- set store = refresh and load_relation(dbt_impact.store_beside(refresh, name)) -%}
    {%- if store -%}
        select {{ dbt_impact.columns_or_nulls(store, columns) }}
        {{ dbt_impact.from_published(name, refresh) }}
    {%- else -%}
        {{ dbt_impact.no_rows(columns) }}
    {%- endif -%}
{%- endmacro %}


{# The time of the last refresh in microseconds, or 0 before the first. #}
{% macro last_refresh_id(refresh) %}
    {{ return(dbt_impact.fetch_rows('select max(refresh_id) as id from ' ~ refresh)[0]['id'] | int) }}
{% endmacro %}
