{# Selects from the warehouse's own catalog. `schemas` maps each database to its schemas, in any case. #}

{# The columns in those schemas. #}
{% macro warehouse_columns(schemas) %}
    {{ return(dbt_impact._select_catalog('warehouse_columns', schemas, {
        'column_name': 'text', 'data_type': 'text', 'position': 'integer',
    }, 'columns', 'column_name, data_type, ordinal_position as position')) }}
{% endmacro %}


{# The tables and views in those schemas. The type is spelled as in `drop <type>`. #}
{% macro warehouse_relations(schemas) %}
    {{ return(dbt_impact._select_catalog(
        'warehouse_relations', schemas, {'relation_type': 'text'},
        'tables', "case table_type when 'BASE TABLE' then 'table' else lower(table_type) end as relation_type"
    )) }}
{% endmacro %}


{#
    (database_name, schema_name, table_name) and the typed `columns`, by the dialect's entry `key`.
    An engine without one reads the `expressions` from that `view` of the standard information schema.
#}
{% macro _select_catalog(key, schemas, columns, view, expressions) -%}
    {%- set names = dbt_impact.lowered_list(schemas.values() | sum(start=[])) -%}
    {%- set own = dbt_impact.engine_sql(key, schemas=schemas, extra={'schema_names': names}) if schemas
        else dbt_impact.no_rows(dict(database_name='text', schema_name='text', table_name='text', **columns)) -%}
    {%- if own -%}
        {{ return(own) }}
    {%- endif -%}
    {%- for database, names in schemas.items() %}
    select table_catalog as database_name, table_schema as schema_name, table_name, {{ expressions }}
    {#- Not every engine takes a database's name here, so the target's own goes without. #}
    from {% if database and database != target.database -%}
        {{ api.Relation.create(database=database).include(schema=false, identifier=false) }}.
    {%- endif %}information_schema.{{ view }}
    where lower(table_schema) in {{ dbt_impact.lowered_list(names) }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{#
    The SQL of the warehouse's views and functions, in every schema of those databases. The type of a
    function or a procedure is `sql function`. The definition is null if this role may not read it.
    Where the warehouse records what an object reads, a select of just that can stand for its text,
    and an object may have several.
#}
{% macro warehouse_definitions(schemas) -%}
    {%- set own = dbt_impact.engine_sql('warehouse_definitions', schemas=schemas) -%}
    {%- if own -%}
        {{ return(own) }}
    {%- endif -%}
    select
        'view' as object_type,
        table_catalog as database_name,
        table_schema as schema_name,
        table_name as object_name,
        view_definition as definition
    from information_schema.views
    where lower(table_schema) not in ('information_schema', 'pg_catalog')
{%- endmacro %}


{#
    The names of an existing table's columns, in lower case. The adapter's method builds a whole Jinja context to
    call a macro, so where that is all it does, the macro is called here.
#}
{% macro column_names(relation) %}
    {% set find = get_columns_in_relation if target.type in ('duckdb', 'postgres') else adapter.get_columns_in_relation %}
    {{ return(find(relation) | map(attribute='name') | map('lower') | list) }}
{% endmacro %}


{# Whether a relation outside the package's schema exists. #}
{% macro relation_exists(relation) %}
    {% set how = dbt_impact.sql_dialect()['relation_exists'] %}
    {% if how == 'has columns' %}
        {{ return(adapter.get_columns_in_relation(relation) | length > 0) }}
    {% elif how == 'is in svv_tables' %}
        {{ return(dbt_impact.fetch_from_svv(
            'tables', 'table_type', {relation.database: [relation.schema]},
            'lower(table_name) in ' ~ dbt_impact.lowered_list([relation.identifier])
        ) | length > 0) }}
    {% endif %}
    {{ return(how(relation) if how else load_relation(relation) is not none) }}
{% endmacro %}
