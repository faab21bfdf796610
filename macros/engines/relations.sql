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
    from {{ api.Relation.create(database=database).include(schema=false, identifier=false) }}.information_schema.tables
    where lower(table_schema) in {{ dbt_impact.literal_list(names) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
{%- endmacro %}

{% macro duckdb__warehouse_relations(schemas) -%}
    {%- set names = dbt_impact.literal_list(schemas.values() | sum(start=[])) -%}
    select database_name, schema_name, table_name, 'table' as relation_type
    from duckdb_tables()
    where lower(schema_name) in {{ names }} and not temporary
    union all
    select database_name, schema_name, view_name as table_name, 'view' as relation_type
    from duckdb_views()
    where lower(schema_name) in {{ names }} and not temporary and not internal
{%- endmacro %}

{% macro postgres__warehouse_relations(schemas) -%}
    select
        cast(current_database() as text) as database_name,
        cast(schemas.nspname as text) as schema_name,
        cast(tables.relname as text) as table_name,
        case tables.relkind
            when 'v' then 'view' when 'm' then 'materialized view' when 'f' then 'foreign table' else 'table'
        end as relation_type
    from pg_catalog.pg_class as tables
    inner join pg_catalog.pg_namespace as schemas on tables.relnamespace = schemas.oid
    where tables.relkind in ('r', 'p', 'v', 'm', 'f')
        and not tables.relispartition
        and lower(schemas.nspname) in {{ dbt_impact.literal_list(schemas.values() | sum(start=[])) }}
{%- endmacro %}


{#
    What the warehouse's own views and functions read, in any schema, as (reader_type, reader_schema,
    reader_name, schema_name, table_name) in lower case. A null schema could be any. The log names
    the view and not the table behind it, so without this such a table would look unread.
#}
{% macro warehouse_readers(schemas) %}
    {{ return(adapter.dispatch('warehouse_readers', 'dbt_impact')(schemas)) }}
{% endmacro %}

{% macro default__warehouse_readers(schemas) -%}
    select
        'view' as reader_type,
        lower(views.table_schema) as reader_schema,
        lower(views.table_name) as reader_name,
        lower(relations.schema_name) as schema_name,
        lower(relations.table_name) as table_name
    from information_schema.views as views
    inner join ({{ dbt_impact.warehouse_relations(schemas) }}) as relations
        on {{ dbt.position('lower(relations.table_name)', 'lower(views.view_definition)') }} > 0
    where lower(views.table_name) != lower(relations.table_name)
        or lower(views.table_schema) != lower(relations.schema_name)
{%- endmacro %}

{# DuckDB records no dependencies, but it stores SQL in one spelling, where ` , ` is a join. #}
{% macro duckdb__warehouse_readers(schemas) -%}
    {%- set name = '(?:"(?:[^"]|"")+"|[^\\s"(),.;]+)' -%}
    {%- set chain = '(?:FROM|JOIN| ,) \\(*((?:' ~ name ~ '\\.)*' ~ name ~ ')' -%}
    select
        reader_type,
        lower(reader_schema) as reader_schema,
        lower(reader_name) as reader_name,
        lower(parts[-2]) as schema_name,
        lower(parts[-1]) as table_name
    from (
        select
            reader_type,
            reader_schema,
            reader_name,
            [
                replace(regexp_replace(part, '^"|"$', '', 'g'), '""', '"')
                for part in regexp_extract_all(named.chain, {{ dbt_impact.literal(name) }})
            ] as parts
        from (
            select 'view' as reader_type, schema_name as reader_schema, view_name as reader_name, sql
            from duckdb_views()
            where not internal
            union all
            select 'function', schema_name, function_name, macro_definition
            from duckdb_functions()
            where not internal and macro_definition is not null
        ) as definitions
        cross join unnest(
            regexp_extract_all(sql, {{ dbt_impact.literal(chain) }}, 1)
        ) as named (chain)
    ) as names
{%- endmacro %}

{# A function's body is only text to Postgres, so any word of it may be a table. #}
{% macro postgres__warehouse_readers(schemas) -%}
    select
        case when linked.link = 'parent' then 'table' else 'view' end as reader_type,
        lower(reader_schemas.nspname) as reader_schema,
        lower(readers.relname) as reader_name,
        lower(schemas.nspname) as schema_name,
        lower(tables.relname) as table_name
    from (
        select 'rule' as link, rules.ev_class as reader_id, dependencies.refobjid as table_id
        from pg_catalog.pg_depend as dependencies
        inner join pg_catalog.pg_rewrite as rules on dependencies.objid = rules.oid
        where dependencies.classid = cast('pg_catalog.pg_rewrite' as regclass)
            and dependencies.refclassid = cast('pg_catalog.pg_class' as regclass)
            and dependencies.refobjid != rules.ev_class
        union
        select 'parent', inhparent, inhrelid from pg_catalog.pg_inherits
    ) as linked
    inner join pg_catalog.pg_class as readers on linked.reader_id = readers.oid
    inner join pg_catalog.pg_namespace as reader_schemas on readers.relnamespace = reader_schemas.oid
    inner join pg_catalog.pg_class as tables on linked.table_id = tables.oid
    inner join pg_catalog.pg_namespace as schemas on tables.relnamespace = schemas.oid
    where schemas.nspname not in ('pg_catalog', 'information_schema')

    union

    select 'function', lower(schemas.nspname), lower(functions.proname), null, words.word
    from pg_catalog.pg_proc as functions
    inner join pg_catalog.pg_namespace as schemas on functions.pronamespace = schemas.oid
    inner join pg_catalog.pg_language as languages on functions.prolang = languages.oid
    cross join regexp_split_to_table(lower(pg_catalog.pg_get_functiondef(
        case when functions.prokind in ('f', 'p') then functions.oid end
    )), '\W+') as words (word)
    where schemas.nspname not in ('pg_catalog', 'information_schema')
        and languages.lanname not in ('c', 'internal')
        and functions.oid not in (select objid from pg_catalog.pg_depend where deptype = 'e')
{%- endmacro %}


{# A name in the engine's quotes, whatever it holds. `adapter.quote` escapes nothing. #}
{% macro quoted_name(name) %}
    {% set mark = adapter.quote('')[0] %}
    {{ return(mark ~ name | replace(mark, mark * 2) ~ mark) }}
{% endmacro %}


{# `relation` holds database_name, schema_name, table_name and relation_type. #}
{% macro rename_statement(relation, new_name) %}
    {{ return(adapter.dispatch('rename_statement', 'dbt_impact')(relation, new_name)) }}
{% endmacro %}

{% macro default__rename_statement(relation, new_name) %}
    {{ return(
        'alter ' ~ relation['relation_type'] ~ ' ' ~ dbt_impact.quoted_path(relation)
        ~ ' rename to ' ~ dbt_impact.quoted_name(new_name) ~ ';'
    ) }}
{% endmacro %}


{% macro drop_statement(relation) %}
    {{ return('drop ' ~ relation['relation_type'] ~ ' ' ~ dbt_impact.quoted_path(relation) ~ ';') }}
{% endmacro %}


{% macro quoted_path(relation) %}
    {% set parts = [] %}
    {% for part in ['database_name', 'schema_name', 'table_name'] if relation[part] %}
        {% do parts.append(dbt_impact.quoted_name(relation[part])) %}
    {% endfor %}
    {{ return(parts | join('.')) }}
{% endmacro %}
