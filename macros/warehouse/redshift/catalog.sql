{#
    Redshift's catalog is on the leader node, and no query may read both it and a table. So each of
    these macros fetches its rows at once, and returns a select of a temporary table that holds them.
#}
{% macro redshift_columns(schemas) -%}
    {%- set tables, columns = {}, [] -%}
    {%- for row in dbt_impact.fetch_from_svv('columns', 'column_name, data_type, ordinal_position', schemas) -%}
        {%- set path = (row['database_name'], row['schema_name'], row['table_name']) -%}
        {%- set number = tables.setdefault(path, tables | length) -%}
        {%- do columns.append([number, row['column_name'], row['data_type'], row['ordinal_position'] | int]) -%}
    {%- endfor -%}
    select
        listed_tables.database_name,
        listed_tables.schema_name,
        listed_tables.table_name,
        listed_columns.column_name,
        listed_columns.data_type,
        listed_columns.column_number as position
    from ({{ dbt_impact.select_packed(columns, {
        'table_number': 'integer', 'column_name': 'text', 'data_type': 'text', 'column_number': 'integer',
    }) }}) as listed_columns
    inner join ({{ dbt_impact.select_packed(zip(tables.values(), *zip(*tables)), {
        'table_number': 'integer', 'database_name': 'text', 'schema_name': 'text', 'table_name': 'text',
    }) }}) as listed_tables
        on listed_columns.table_number = listed_tables.table_number
{%- endmacro %}


{# The catalog shows a materialized view as a view, with its rows in a table named mv_tbl__<name>__0. #}
{% macro redshift_relations(schemas) %}
    {% set found = dbt_impact.fetch_from_svv('tables', 'lower(table_type) as table_type', schemas) %}
    {% set materialized = dbt_impact.fetch_rows(
        'select current_database() as database_name, schemaname, viewname from pg_views'
        ~ " where definition ilike '%create materialized view%'"
    ) if found else [] %}
    {% set rows = [] %}
    {% for row in found if not row['table_name'].startswith('mv_tbl__') %}
        {% set path = [row['database_name'], row['schema_name'], row['table_name']] %}
        {% if 'view' not in row['table_type'] %}
            {% do rows.append(path + ['external table' if 'external' in row['table_type'] else 'table']) %}
        {% elif dict(zip(['database_name', 'schemaname', 'viewname'], path)) in materialized %}
            {% do rows.append(path + ['materialized view']) %}
        {% else %}
            {% do rows.append(path + ['view']) %}
        {% endif %}
    {% endfor %}
    {{ return(dbt_impact.select_packed(rows, {
        'database_name': 'text', 'schema_name': 'text', 'table_name': 'text', 'relation_type': 'text',
    })) }}
{% endmacro %}


{#
    A text holds 65,535 bytes, and matching adds marks to it. So of a longer definition only the
    names are sent back, each as a table that is read whole.
#}
{% macro redshift_definitions(schemas) %}
    {% set query %}
        select
            case when definition ilike '%create materialized view%' then 'materialized view' else 'view' end
                as object_type,
            schemaname as schema_name,
            viewname as object_name,
            definition
        from pg_views
        where schemaname not in ('pg_catalog', 'information_schema', 'pg_internal', 'pg_automv')
        union all
        select 'sql function', schemas.nspname, procedures.proname, procedures.prosrc
        from pg_proc as procedures
        inner join pg_namespace as schemas on procedures.pronamespace = schemas.oid
        inner join pg_language as languages on procedures.prolang = languages.oid
        where languages.lanname = 'plpgsql' and schemas.nspname not in ('pg_catalog', 'information_schema')
    {% endset %}
    {% set word = '(?:"[^"\\n]{1,127}"|[\\w$]+)' %}

    {% set rows = [] %}
    {% for row in (dbt_impact.fetch_rows(query) if dbt_impact.is_reading() else []) %}
        {% set path = [row['object_type'], target.database, row['schema_name'], row['object_name']] %}
        {% if tojson(row['definition']) | length <= 28000 %}
            {% do rows.append(path + [row['definition']]) %}
        {% else %}
            {% set names = modules.re.findall(word ~ '(?:\\s*[.]\\s*' ~ word ~ ')*', row['definition']) %}
            {% for batch in names | unique | batch(50) %}
                {% do rows.append(path + ['select * from ' ~ batch | join('; select * from ')]) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(dbt_impact.select_packed(rows, {
        'object_type': 'text', 'database_name': 'text', 'schema_name': 'text', 'object_name': 'text',
        'definition': 'text',
    })) }}
{% endmacro %}


{#
    Rows of svv_tables or svv_columns, which cover late-binding views and external tables, or of
    their svv_all_ twins for other databases. None while dbt only parses or compiles.
#}
{% macro fetch_from_svv(view, columns, schemas, condition='true') %}
    {% set rows = [] %}
    {% for database, names in schemas.items() if execute and flags.WHICH not in ('compile', 'generate') %}
        {% set query %}
            {% if (database or target.database) | lower == target.database | lower %}
            select table_catalog as database_name, table_schema as schema_name, table_name, {{ columns }}
            from svv_{{ view }}
            where lower(table_schema)
            {% else %}
            select database_name, schema_name, table_name, {{ columns }}
            from svv_all_{{ view }}
            where lower(database_name) = {{ dbt_impact.sql_literal(database | lower) }} and lower(schema_name)
            {% endif %}
                in {{ dbt_impact.lowered_list(names) }} and {{ condition }}
        {% endset %}
        {% do rows.extend(dbt_impact.fetch_rows(query)) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
