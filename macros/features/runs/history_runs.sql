{# Runs as query history shows them: what the refreshes remember, and what the log holds now. #}

{# Each asset with the logins that it reads as. `is_shared` if another asset uses one too. #}
{% macro reading_logins(assets) -%}
    select asset_id, login, count(*) over (partition by login) > 1 as is_shared
    from (
        select asset_id, login from ({{ dbt_impact.asset_logins(assets) }}) as registered
        union all
        select asset_id, lower(substring(asset_id, 8)) as login from {{ assets }} where resource_type = 'reader'
    ) as logins
    where login is not null
{%- endmacro %}


{# Each reader's first and last read of a table on each day, which is all that is remembered. A read of
   a view is judged by that view. #}
{% macro remembered_reads(history) -%}
    select asset_id, user_name, is_failed, queries, first_at, last_at
    from {{ history }}
    where grain = 'table' and first_at is not null and coalesce(matched_by, '') != 'view'
{%- endmacro %}


{#
    The hits' runs since a moment, and with no asset_id the reads of other logins. A read `is_new`
    if the registry has no edge for it, and so could not judge it. It adds a watch to the hits whose
    every read the log would show.
#}
{% macro history_runs(registry, hits, tables, since, evidence, source) %}
    {% set assets = dbt_impact.registry_table(registry, 'impact_assets') %}
    {% set history = dbt_impact.registry_table(registry, 'impact_history') %}
    {% set live = dbt_impact.live_log_window(source) if source else {} %}

    {# A busy dashboard's reads come back as one row a minute. #}
    {% set query %}
        select
            logins.asset_id,
            logins.is_shared,
            known.login is null as is_new,
            reads.user_name,
            reads.asset_id as read_asset_id,
            reads.is_failed,
            reads.queries,
            reads.first_at,
            reads.last_at
        from (
            select * from ({{ dbt_impact.remembered_reads(history) }}) as remembered
            where last_at >= {{ dbt_impact.timestamp_literal(since) }}
                and asset_id in {{ dbt_impact.literal_list(tables) }}
            union all
            select asset_id, user_name, false, queries, first_at, last_at
            from {{ history }}
            where grain = 'blind' and last_at >= {{ dbt_impact.timestamp_literal(since) }}
            {% if source %}
            union all
            select asset_id, user_name, is_failed, 1 as queries, min(started_at), max(started_at)
            from ({{ dbt_impact.reads_since(registry, tables, since, with_attempts=true, source=source) }}) as live
            where matched_by != 'view'
            group by asset_id, user_name, is_failed, {{ dbt.date_trunc('minute', 'started_at') }}
            {% endif %}
        ) as reads
        left join ({{ dbt_impact.reading_logins(assets) }}) as logins
            on lower(reads.user_name) = logins.login and logins.asset_id in {{ dbt_impact.literal_list(evidence | list) }}
        left join (
            select distinct readers.login, edges.source_asset_id
            from ({{ dbt_impact.reading_logins(assets) }}) as readers
            inner join {{ dbt_impact.registry_table(registry, 'impact_edges') }} as edges
                on readers.asset_id = edges.target_asset_id
        ) as known on lower(reads.user_name) = known.login and reads.asset_id = known.source_asset_id
        where logins.asset_id is not null or known.login is null
        order by reads.first_at
    {% endset %}

    {% set runs, reads = [], dbt_impact.fetch_rows(query) %}
    {% for row in reads if row['read_asset_id'] %}
        {% set run = dict(row, evidence='history', status='failed' if row['is_failed'] else 'success') %}
        {% for moment in [row['first_at'], row['last_at']] | unique %}
            {% do runs.append(dict(run, started_at=moment, finished_at=moment)) %}
        {% endfor %}
        {# The reads in between are forgotten unless the log still has them, and may have been any time. #}
        {% if row['queries'] > 2 and not (live['window_start'] and live['window_start'] <= [row['first_at'], since] | max) %}
            {% do runs.append(dict(run, status='forgotten', started_at=row['first_at'], finished_at=row['last_at'])) %}
        {% endif %}
    {% endfor %}

    {% do dbt_impact.add_history_watches(registry, hits, evidence, source, live, reads, since) %}
    {{ return(runs + (dbt_impact.logged_builds(registry, hits, since, source) if source else [])) }}
{% endmacro %}


{#
    The statements in which dbt wrote a model, which show a run without the hook, or before it has
    ended. The table's full name tells this target's build from a developer's.
#}
{% macro logged_builds(registry, hits, since, source) %}
    {% set models = hits | selectattr('resource_type', 'in', ['model', 'snapshot']) | map(attribute='asset_id') | list %}
    {% if not models %}
        {{ return([]) }}
    {% endif %}
    {% set query %}
        with recent_rows as /* never stored */ (
            select *
            from ({{ dbt_impact.log_rows(source) }}) as all_rows
            where not is_malformed and started_at >= {{ dbt_impact.timestamp_literal(since) }}
        ),

        {{ dbt_impact.logged_statements(
            source, 'recent_rows', dbt_impact.registry_table(registry, 'impact_client_markers')
        ) }}

        select distinct
            assets.asset_id,
            'history' as evidence,
            case when statements.is_failed then 'failed' else 'success' end as status,
            statements.started_at,
            statements.started_at as finished_at
        from statements
        inner join {{ dbt_impact.registry_table(registry, 'impact_assets') }} as assets
            on statements.dbt_node_id = assets.asset_id
            or (statements.is_own and lower(statements.dbt_node) = lower(assets.table_name))
        where assets.asset_id in {{ dbt_impact.literal_list(models) }}
            and {{ dbt_impact.regex_finds('statements.code', '^\\s*(create|insert|merge)\\s') }}
            and {{ dbt_impact.text_holds(
                dbt_impact.replace_matches('statements.code', '["\\s.]+', '.'),
                "lower('.' || assets.schema_name || '.' || assets.table_name)",
            ) }}
        order by 4
    {% endset %}
    {{ return(dbt_impact.fetch_rows(query)) }}
{% endmacro %}
