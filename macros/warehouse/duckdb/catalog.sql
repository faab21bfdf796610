{% macro duckdb__warehouse_columns(schemas) -%}
    select database_name, schema_name, table_name, column_name, data_type, column_index as position
    from duckdb_columns()
    where lower(schema_name) in {{ dbt_impact.lowered_list(schemas.values() | sum(start=[])) }}
{%- endmacro %}


{% macro duckdb__warehouse_relations(schemas) -%}
    {%- set names = dbt_impact.lowered_list(schemas.values() | sum(start=[])) -%}
    select database_name, schema_name, table_name, 'table' as relation_type
    from duckdb_tables()
    where lower(schema_name) in {{ names }} and not temporary
    union all
    select database_name, schema_name, view_name as table_name, 'view' as relation_type
    from duckdb_views()
    where lower(schema_name) in {{ names }} and not temporary and not internal
{%- endmacro %}


{% macro duckdb__warehouse_definitions(schemas) -%}
    select 'view' as object_type, database_name, schema_name, view_name as object_name, sql as definition
    from duckdb_views()
    where not internal and not temporary
    union all
    select 'sql function', database_name, schema_name, function_name, macro_definition
    from duckdb_functions()
    where not internal and macro_definition is not null and database_name not in ('system', 'temp')
{%- endmacro %}
