{# Each union starts with a select of no rows, which names the columns even if no dataset can be read. #}
{% macro bigquery_columns(schemas) -%}
    {{ dbt_impact.warehouse_columns({}) }}
    {% for dataset in dbt_impact._bigquery_datasets(schemas) -%}
    union all
    select table_catalog, table_schema, table_name, column_name, data_type, ordinal_position
    from {{ dataset }}.INFORMATION_SCHEMA.COLUMNS
    where is_hidden = 'NO'
    {% endfor %}
{%- endmacro %}


{% macro bigquery_relations(schemas) -%}
    {{ dbt_impact.warehouse_relations({}) }}
    {% for dataset in dbt_impact._bigquery_datasets(schemas) -%}
    union all
    select
        table_catalog,
        table_schema,
        table_name,
        case
            when table_type in ('BASE TABLE', 'CLONE') then 'table'
            when table_type in ('EXTERNAL', 'SNAPSHOT') then lower(table_type) || ' table'
            else lower(table_type)
        end
    from {{ dataset }}.INFORMATION_SCHEMA.TABLES
    {% endfor %}
{%- endmacro %}


{# A project whose views cannot be listed has one row, without a definition. #}
{% macro bigquery_definitions(schemas) -%}
    {%- set regions = {} -%}
    {%- for project in ([target.database] + schemas | list) | select if dbt_impact.is_reading() -%}
        {%- do regions.update({dbt_impact.bigquery_region(project): project}) -%}
    {%- endfor -%}
    {%- set listed = dbt_impact._bigquery_readable(regions | list, ['TABLES', 'ROUTINES']) -%}
    with listed_objects as (
        {{ dbt_impact.no_rows({
            'object_type': 'text', 'database_name': 'text', 'schema_name': 'text', 'object_name': 'text',
            'definition': 'text',
        }) }}
        {%- for region, project in regions.items() %}
        union all
        {%- if region in listed %}
        select 'view', table_catalog, table_schema, table_name, view_definition
        from {{ region }}.INFORMATION_SCHEMA.VIEWS
        union all
        select 'materialized view', table_catalog, table_schema, table_name, ddl
        from {{ region }}.INFORMATION_SCHEMA.TABLES
        where table_type = 'MATERIALIZED VIEW'
        union all
        select 'sql function', routine_catalog, routine_schema, routine_name, routine_definition
        from {{ region }}.INFORMATION_SCHEMA.ROUTINES
        where routine_definition is not null
        {%- else %}
        select 'view', {{ dbt_impact.sql_literal(project) }}, '*', '*', {{ dbt_impact.null_as() }}
        {%- endif %}
        {%- endfor %}
    )

    select object_type, database_name, schema_name, object_name, definition
    from listed_objects

    union all

    -- A wildcard reads every table whose name starts so.
    select
        wildcards.object_type,
        wildcards.database_name,
        wildcards.schema_name,
        wildcards.object_name,
        'select * from `' || shards.database_name || '.' || shards.schema_name || '.' || shards.table_name || '`'
    from (
        select object_type, database_name, schema_name, object_name, split(replace(wildcard, '`', ''), '.') as parts
        from listed_objects
        cross join unnest(regexp_extract_all(definition, r'(\w+`?[.]`?[\pL\pN_-]*)[*]')) as wildcard
    ) as wildcards
    inner join ({{ dbt_impact.warehouse_relations(schemas) }}) as shards
        on wildcards.parts[offset(0)] = shards.schema_name
        and starts_with(shards.table_name, wildcards.parts[offset(1)])
{%- endmacro %}


{#
    The datasets that `schemas` names, as BigQuery spells them. One that is missing,
    forbidden or in another location would fail the whole query, so it is left out.
#}
{% macro _bigquery_datasets(schemas) %}
    {% set datasets = [] %}
    {% for database, names in schemas.items() if dbt_impact.is_reading() %}
        {% set project, names = database or target.database, names | map('lower') | list %}
        {% set nodes = (graph.nodes.values() | list + graph.sources.values() | list)
            | selectattr('database', 'eq', project) %}
        {% set known = nodes | map(attribute='schema') | select | unique(case_sensitive=true) | list %}
        {% if names | reject('in', known | map('lower') | list) | list %}
            {# Listing a project that has been deleted would fail. #}
            {% do known.extend(adapter.list_schemas(project) if known or project == target.database else names) %}
        {% endif %}
        {% for name in known | unique(case_sensitive=true) if name | lower in names %}
            {% do datasets.append('`' ~ project ~ '`.`' ~ name ~ '`') %}
        {% endfor %}
    {% endfor %}
    {{ return(dbt_impact._bigquery_readable(datasets | unique(case_sensitive=true) | list, ['TABLES'])) }}
{% endmacro %}


{# The datasets or regions whose `views` of the information schema can be read. #}
{% macro _bigquery_readable(scopes, views) %}
    {% set queries, readable = [], [] %}
    {% for scope in scopes %}
        {% set from_scope = '(select count(*) from ' ~ scope ~ '.INFORMATION_SCHEMA.' %}
        {% do queries.append('select cast(' ~ from_scope ~ views | join(') + ' ~ from_scope) ~ ') as string)') %}
    {% endfor %}
    {% for scope, outcome in zip(scopes, dbt_impact.try_queries(queries)) if not outcome['problem'] %}
        {% do readable.append(scope) %}
    {% endfor %}
    {{ return(readable) }}
{% endmacro %}


{# A dataset in the location of the registry that this command reads, or none before any is built. #}
{% macro bigquery_home() %}
    {% set own = dbt_impact.own_relation('impact_refresh') %}
    {% for database, schema in [
        (dbt_impact.get_var('impact_database') or own.database, dbt_impact.get_var('impact_schema') or own.schema),
        (own.database, own.schema),
        (target.database, target.schema),
    ] if adapter.check_schema_exists(database | string, schema | string) %}
        {{ return(api.Relation.create(database=database | string, schema=schema | string)) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# A project's region, as the information schema spells it. #}
{% macro bigquery_region(project) %}
    {% set location = target.location or adapter.get_dataset_location(dbt_impact.bigquery_home()) %}
    {{ return('`' ~ project ~ '`.`region-' ~ location | lower ~ '`') }}
{% endmacro %}
