{# What the warehouse and the log show of an entry of the catalog at this moment. #}

{# Its table (`standing`) and its `tombstone`, each a row of `warehouse_relations` or none. #}
{% macro live_relations(entry) %}
    {% set found = {'standing': none, 'tombstone': none} %}
    {% if entry['table_name'] %}
        {% set names = {'standing': entry['table_name'], 'tombstone': entry['tombstone_name']} %}
        {% set query %}
            select *
            from ({{ dbt_impact.warehouse_relations({entry['database_name']: [entry['schema_name']]}) }}) as relations
            where lower(table_name) in {{ dbt_impact.lowered_list(names.values() | list) }}
                and lower(coalesce(database_name, '')) = lower({{ dbt_impact.sql_literal(entry['database_name'] or '') }})
        {% endset %}
        {% set rows = dbt_impact.fetch_rows(query) %}
        {% for role, name in names.items() %}
            {% set matches = [] %}
            {% for row in rows if row['table_name'] | lower == name | lower %}
                {% do matches.append(row) %}
            {% endfor %}
            {% if matches | length > 1 %}
                {% do dbt_impact.raise_error(
                    'several tables are named ' ~ entry['schema_name'] ~ '.' ~ name ~ ' but for their case, and'
                    ~ ' a plan must not pick the wrong one. Rename one of them.'
                ) %}
            {% endif %}
            {% do found.update({role: matches | first | default(none)}) %}
        {% endfor %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{# The views and functions on it. On Postgres a view follows a rename, so no reader would fail. #}
{% macro live_dependants(registry, entry) %}
    {% if not entry['table_name'] %}
        {{ return([]) }}
    {% endif %}
    {% set catalog = dbt_impact.registry_table(registry, 'impact_catalog') %}
    {% set id = dbt_impact.sql_literal(entry['asset_id']) %}
    {% set query %}
        with both_names as (
            {%- for name in ['table_name', 'tombstone_name'] %}
            select asset_id, database_name, schema_name, {{ name }} as table_name from {{ catalog }} where asset_id = {{ id }}
            {{ 'union all' if loop.first }}
            {%- endfor %}
        ),

        {{ dbt_impact.view_reads(
            dbt_impact.registry_table(registry, 'impact_assets'), 'both_names', none, dbt_impact.schemas_around(entry)
        ) }}

        select distinct coalesce(entries.name, 'the view ' || view_reads.schema_name || '.' || view_reads.table_name) as name
        from view_reads
        left join {{ catalog }} as entries on view_reads.view_id = entries.asset_id
        where view_reads.base_id = {{ id }}
        order by 1
    {% endset %}
    {{ return(dbt_impact.fetch_rows(query) | map(attribute='name') | list) }}
{% endmacro %}


{#
    The last read or attempt of each user, on it, on its tombstone or on what is downstream of it.
    A query that may have read anything has no `name`.
#}
{% macro live_reads(registry, entry, asset_ids, tombstoned_on) %}
    {% set first_day = [dbt_impact.oldest_live_read().date(), tombstoned_on] | select | min %}
    {% set since = modules.datetime.datetime.fromisoformat(first_day.isoformat()) %}
    {# The refreshes may not have looked for the tombstone yet. #}
    {% set source = dbt_impact.history_source(since=since) if tombstoned_on else dbt_impact.history_to_sweep(registry, since) %}
    {% if not source or entry['usage_state'] != 'unread' %}
        {{ return([]) }}
    {% endif %}
    {% set catalog = dbt_impact.registry_table(registry, 'impact_catalog') %}
    {% set tables %}
        {{ dbt_impact.queryable_tables(dbt_impact.registry_table(registry, 'impact_assets')) }}
        {% for name in ['table_name', 'tombstone_name'] %}
        union all
        select asset_id, database_name, schema_name, {{ name }} from {{ catalog }} where table_name is not null
        {% endfor %}
    {% endset %}
    {% set query %}
        select
            entries.name,
            reads.user_name,
            entries.asset_id = {{ dbt_impact.sql_literal(entry['asset_id']) }} as is_own,
            cast(max(reads.started_at) as date) as last_on
        from ({{ dbt_impact.reads_since(
            registry, asset_ids, since, with_attempts=true, tables=tables, source=source
        ) }}) as reads
        left join {{ catalog }} as entries on reads.asset_id = entries.asset_id
        where reads.asset_id is not null
            or reads.started_at >= {{ dbt_impact.timestamp_literal(dbt_impact.blind_since()) }}
        group by entries.asset_id, entries.name, reads.user_name
        order by last_on desc, entries.name nulls last, reads.user_name
    {% endset %}
    {{ return(dbt_impact.fetch_rows(query)) }}
{% endmacro %}
