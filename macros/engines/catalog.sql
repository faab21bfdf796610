{#
    The warehouse's columns in the given schemas, as (database_name, schema_name, table_name,
    column_name, data_type, position). `schemas` maps each database to its lower-case schemas.
#}
{% macro warehouse_columns(schemas) %}
    {% if not schemas %}
        {{ return(dbt_impact.no_rows({
            'database_name': 'text', 'schema_name': 'text', 'table_name': 'text',
            'column_name': 'text', 'data_type': 'text', 'position': 'integer',
        })) }}
    {% endif %}
    {{ return(adapter.dispatch('warehouse_columns', 'dbt_impact')(schemas)) }}
{% endmacro %}

{% macro default__warehouse_columns(schemas) -%}
    {% for database, names in schemas.items() -%}
    select
        table_catalog as database_name,
        table_schema as schema_name,
        table_name,
        column_name,
        data_type,
        ordinal_position as position
    from {{ api.Relation.create(database=database).include(schema=false, identifier=false) }}.information_schema.columns
    where lower(table_schema) in {{ dbt_impact.literal_list(names) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
{%- endmacro %}

{% macro duckdb__warehouse_columns(schemas) -%}
    select database_name, schema_name, table_name, column_name, data_type, column_index as position
    from duckdb_columns()
    where lower(schema_name) in {{ dbt_impact.literal_list(schemas.values() | sum(start=[])) }}
{%- endmacro %}

{#
    The information schema leaves out materialized views, and tables that this role cannot read.
    Names in the catalog have the C collation, which a recursive query cannot mix with another.
#}
{% macro postgres__warehouse_columns(schemas) -%}
    select
        cast(current_database() as text) collate "default" as database_name,
        cast(schemas.nspname as text) collate "default" as schema_name,
        cast(tables.relname as text) collate "default" as table_name,
        cast(attributes.attname as text) collate "default" as column_name,
        format_type(attributes.atttypid, attributes.atttypmod) as data_type,
        cast(attributes.attnum as integer) as position
    from pg_catalog.pg_attribute as attributes
    inner join pg_catalog.pg_class as tables on attributes.attrelid = tables.oid
    inner join pg_catalog.pg_namespace as schemas on tables.relnamespace = schemas.oid
    where attributes.attnum > 0
        and not attributes.attisdropped
        and tables.relkind in ('r', 'p', 'v', 'm', 'f')
        and lower(schemas.nspname) in {{ dbt_impact.literal_list(schemas.values() | sum(start=[])) }}
{%- endmacro %}


{# Whether a relation outside the package's schema exists. #}
{% macro relation_exists(relation) %}
    {{ return(adapter.dispatch('relation_exists', 'dbt_impact')(relation)) }}
{% endmacro %}

{% macro default__relation_exists(relation) %}
    {{ return(load_relation(relation) is not none) }}
{% endmacro %}

{# dbt's cache takes a schema for listed once a view in it selects from a model, and knows only that view. #}
{% macro postgres__relation_exists(relation) %}
    {{ return(adapter.get_columns_in_relation(relation) | length > 0) }}
{% endmacro %}
