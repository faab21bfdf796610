{# What a table is renamed to at gate 3. A long name is cut, as Postgres keeps only 63 bytes. #}
{% macro tombstone_name(table_name) -%}
    case
        when {{ dbt_impact.regex_finds(table_name, '^[ -~]{1,52}$') }} then {{ table_name }}
        else substring({{ table_name }}, 1, 10) || '_' || substring({{ dbt_impact.md5_hex('lower(' ~ table_name ~ ')') }}, 1, 8)
    end || '__tombstone'
{%- endmacro %}


{#
    The project's schemas, those that it has left but that still hold one of its tables, and those of
    registered tables in the target's database.
#}
{% macro catalog_schemas() %}
    {% set schemas = dbt_impact.project_schemas() %}
    {% if dbt_impact.is_building() %}
        {% set database = dbt_impact.as_type(dbt_impact.sql_literal(target.database)) %}
        {% set query %}
            select database_name, lower(schema_name) as schema_name
            from ({{ dbt_impact.last_holdings() }}) as holdings
            where schema_name is not null
            union distinct
            select {{ database }}, lower(schema_name)
            from ({{ dbt_impact.queryable_tables(dbt_impact.own_ref('impact_assets')) }}) as named
            where schema_name is not null and (database_name is null or lower(database_name) = lower({{ database }}))
        {% endset %}
        {% for row in dbt_impact.fetch_rows(query) if row['schema_name'] not in schemas.get(row['database_name'], []) %}
            {% do schemas.setdefault(row['database_name'], []).append(row['schema_name']) %}
        {% endfor %}
    {% endif %}
    {{ return(schemas) }}
{% endmacro %}
