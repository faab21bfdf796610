{# One spelling of a relation's path, to join on. `alias` has the three `*_name` columns. #}
{% macro relation_key(alias, table_name=none) %}
    {{ return(
        'lower(coalesce(' ~ alias ~ ".database_name || '.', '') || " ~ alias ~ ".schema_name || '.' || "
        ~ (table_name or alias ~ '.table_name') ~ ')'
    ) }}
{% endmacro %}


{# What a table is renamed to at gate 3. A long name is cut, as Postgres keeps only 63 bytes. #}
{% macro tombstone_name(table_name) -%}
    case
        when {{ dbt_impact.regex_finds(table_name, '^[ -~]{1,52}$') }} then {{ table_name }}
        else substring({{ table_name }}, 1, 10) || '_' || substring({{ dbt_impact.md5_hex('lower(' ~ table_name ~ ')') }}, 1, 8)
    end || '__tombstone'
{%- endmacro %}


{#
    What the last refresh held: the memory that lets a table be followed after its node is gone.
    `dbt clone` may have copied it from another target, whose tables are none of this one's business.
    `all_rows` adds those, and the rows of what is gone.
#}
{% macro last_holdings(all_rows=false) -%}
    select *, coalesce(kept_by = {{ dbt_impact.target_key() }}, true) as is_ours
    from ({{ dbt_impact.last_built('int_impact_holdings', {
        'asset_id': 'text',
        'registration': 'text',
        'node_id': 'text',
        'node_name': 'text',
        'database_name': 'text',
        'schema_name': 'text',
        'table_name': 'text',
        'tombstone_name': 'text',
        'is_in_built_schema': 'boolean',
        'owner': 'text',
        'owner_email': 'text',
        'certification': 'text',
        'first_seen_at': 'timestamp',
        'last_present_at': 'timestamp',
        'searched_since': 'date',
        'warehouse_state': 'text',
        'gone_at': 'timestamp',
        'kept_by': 'text',
    }) }}) as all_holdings
    {{ 'where gone_at is null and coalesce(kept_by = ' ~ dbt_impact.target_key() ~ ', true)' if not all_rows }}
{%- endmacro %}


{% macro target_key() %}
    {{ return(dbt_impact.as_type(dbt_impact.sql_literal((target.database ~ '.' ~ target.schema) | lower))) }}
{% endmacro %}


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


{# Whether a relation is no asset and no orphan: this package's, dbt's temporary one, or stored test failures. #}
{% macro is_housekeeping(schema_name, table_name) -%}
    {%- set names = [''] -%}
    {%- for node in (graph.nodes.values() if execute else []) if node['relation_name'] and (
        node['package_name'] == 'dbt_impact' or node['resource_type'] == 'test'
    ) -%}
        {%- do names.append(node['schema'] ~ '.' ~ node['alias']) -%}
        {%- do names.append(node['schema'] ~ '.impact_last_build__store') if node['name'] == 'impact_refresh' -%}
        {%- if node['config']['meta'].get('impact_store') -%}
            {%- do names.append(node['schema'] ~ '.' ~ node['config']['meta']['impact_store'] ~ '__store') -%}
        {%- endif -%}
    {%- endfor -%}
    (
        {{ dbt_impact.regex_finds('lower(' ~ table_name ~ ')', '__dbt_(tmp|backup)|^impact_walk_') }}
        or lower({{ schema_name }} || '.' || {{ table_name }}) in {{ dbt_impact.lowered_list(names) }}
    )
{%- endmacro %}


{#
    Names that the log must be searched for beside the project's own, under the id of the node that
    they belong to: the tables of nodes that have left the project, and tombstones.
#}
{% macro departed_tables() -%}
    select holdings.node_id as asset_id, holdings.database_name, holdings.schema_name, holdings.table_name
    from ({{ dbt_impact.last_holdings() }}) as holdings
    left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as nodes on holdings.node_id = nodes.asset_id
    where holdings.node_id is not null and nodes.asset_id is null

    union all

    select coalesce(node_id, asset_id), database_name, schema_name, tombstone_name
    from ({{ dbt_impact.last_holdings() }}) as holdings
    where warehouse_state = 'tombstoned'
{%- endmacro %}
