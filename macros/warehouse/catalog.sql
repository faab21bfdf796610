{#
    The warehouse's columns in the given schemas, as (database_name, schema_name, table_name,
    column_name, data_type, position). `schemas` maps each database to its schemas, in any case.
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
    from {{ dbt_impact.information_schema(database) }}.columns
    where lower(table_schema) in {{ dbt_impact.lowered_list(names) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
{%- endmacro %}


{# Names as a list for `lower(x) in`. SQL lowers both sides, since Python lowers some letters differently. #}
{% macro lowered_list(names) %}
    {{ return('(lower(' ~ dbt_impact.sql_literals(names) | join('), lower(') ~ '))') }}
{% endmacro %}


{# Not every engine takes a database's name before it, so the target's own goes without. #}
{% macro information_schema(database) %}
    {% if not database or database == target.database %}
        {{ return('information_schema') }}
    {% endif %}
    {{ return(api.Relation.create(database=database).include(schema=false, identifier=false) ~ '.information_schema') }}
{% endmacro %}


{# Whether a relation outside the package's schema exists. #}
{% macro relation_exists(relation) %}
    {{ return(adapter.dispatch('relation_exists', 'dbt_impact')(relation)) }}
{% endmacro %}

{% macro default__relation_exists(relation) %}
    {{ return(load_relation(relation) is not none) }}
{% endmacro %}


{#
    The warehouse's tables and views in the given schemas, as (database_name, schema_name,
    table_name, relation_type). The type is spelled as in `drop <type>`.
#}
{% macro warehouse_relations(schemas) %}
    {% if not schemas %}
        {{ return(dbt_impact.no_rows({
            'database_name': 'text', 'schema_name': 'text', 'table_name': 'text', 'relation_type': 'text',
        })) }}
    {% endif %}
    {{ return(adapter.dispatch('warehouse_relations', 'dbt_impact')(schemas)) }}
{% endmacro %}

{% macro default__warehouse_relations(schemas) -%}
    {% for database, names in schemas.items() -%}
    select
        table_catalog as database_name,
        table_schema as schema_name,
        table_name,
        case table_type when 'BASE TABLE' then 'table' else lower(table_type) end as relation_type
    from {{ dbt_impact.information_schema(database) }}.tables
    where lower(table_schema) in {{ dbt_impact.lowered_list(names) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
{%- endmacro %}


{#
    The SQL of the warehouse's views and functions, in every schema of the databases in `schemas`, as
    (object_type, database_name, schema_name, object_name, definition). The type of a function or a
    procedure is `sql function`. The definition is null if this role may not read it. Where the
    warehouse records what an object reads, a select of just that can stand for its text, and an
    object may have several.
#}
{% macro warehouse_definitions(schemas) %}
    {{ return(adapter.dispatch('warehouse_definitions', 'dbt_impact')(schemas)) }}
{% endmacro %}

{% macro default__warehouse_definitions(schemas) -%}
    select
        'view' as object_type,
        table_catalog as database_name,
        table_schema as schema_name,
        table_name as object_name,
        view_definition as definition
    from information_schema.views
    where lower(table_schema) not in ('information_schema', 'pg_catalog')
{%- endmacro %}
