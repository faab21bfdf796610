{#
    How much of a warehouse's own log must be read. It is huge and may be billed by the byte, so a
    refresh starts where the last one ended.
#}

{#
    The row of impact_log_progress as `last`, or none; the time to `resume_at`; and the `earliest` time
    that a refresh reads, which is so many `days` ago. An operation passes its `registry`.
#}
{% macro _log_progress(registry=none) %}
    {% set now = dbt_impact.as_of() %}
    {% set days = dbt_impact.days_setting('impact_history_days') or dbt_impact.days_setting('impact_unused_days') %}
    {% set stored = dbt_impact.history_table('impact_log_progress', registry, before_refresh=true) %}
    {% set last = dbt_impact.fetch_rows('select * from ' ~ stored ~ ' as progress') | first | default(none) %}
    {% set earliest = dbt_impact.midnight_before(now, days) %}
    {# Days are counted whole. The day before is read again, as a query may be logged only when it ends. #}
    {% set resume_at = dbt_impact.midnight_before([last['last_at'], now] | min, 1) if last else earliest %}
    {{ return({'last': last, 'resume_at': resume_at, 'earliest': earliest, 'days': days}) }}
{% endmacro %}


{#
    The log for a refresh. A warehouse's own is read from the earliest time only if the last refresh
    read another log, or looked for less in it, or did not look for one of `tables`.
#}
{% macro unread_history(tables) %}
    {% if not dbt_impact.is_reading() or not dbt_impact.reads_warehouse_log() %}
        {{ return(dbt_impact.history_source()) }}
    {% endif %}
    {% set progress = dbt_impact._log_progress() %}
    {% set source = dbt_impact.history_source(since=progress['resume_at']) %}
    {% if not source['is_native'] %}
        {{ return(source) }}
    {% endif %}

    {# The signature says what a scan looks for. #}
    {% set signature = [
        'views', progress['days'], source['reads'] is not none, source['lineage'] is not none,
    ] | join(' ') %}
    {% if progress['earliest'] < progress['resume_at'] and (
        (progress['last']['log_name'], progress['last']['signature']) != (source['name'], signature)
        or dbt_impact.fetch_rows(dbt_impact._unsearched_tables(tables, progress['resume_at']))
    ) %}
        {% set source = dbt_impact.history_source(since=progress['earliest']) %}
    {% endif %}
    {{ return(dict(source, signature=signature)) }}
{% endmacro %}


{#
    A query with a row if one of `tables` may have been read before `resume_at`, and was not looked for
    then. A model that is new to the warehouse cannot have been: since then, a refresh has listed
    its schema without finding it. A source may have been there all along, hidden from dbt's role.
#}
{% macro _unsearched_tables(tables, resume_at) -%}
    {%- set key, resume_at = dbt_impact.relation_key, dbt_impact.timestamp_literal(resume_at) -%}
    with last_assets as (
        {{ dbt_impact.last_known_assets() }}
    ),

    listed_schemas as (
        select distinct {{ key('last_assets', "''") }} as schema_key
        from last_assets
        where is_in_built_schema and warehouse_state = 'present' and last_present_at >= {{ resume_at }}
    ),

    older_tables as (
        select {{ key('last_assets') }} as relation_key from last_assets where last_present_at is not null
        union all
        select {{ key('last_assets', 'tombstone_name') }} from last_assets where warehouse_state = 'tombstoned'
    )

    select known.asset_id
    from ({{ tables }}) as known
    left join {{ dbt_impact.history_table('impact_searched_tables', before_refresh=true) }} as searched
        on known.asset_id = searched.asset_id
        and coalesce({{ key('known') }}, lower(known.table_name)) = searched.table_path
        and searched.last_at >= {{ resume_at }}
    left join listed_schemas on {{ key('known', "''") }} = listed_schemas.schema_key
    left join older_tables on {{ key('known') }} = older_tables.relation_key
    where searched.asset_id is null and (
        listed_schemas.schema_key is null
        or older_tables.relation_key is not null
        or not {{ dbt_impact.regex_finds('known.asset_id', '^(?:model|seed|snapshot)[.]') }}
    )
    limit 1
{%- endmacro %}


{#
    The log for an operation that looks back to `since`, less what the refreshes have read.
    It has `lost_since` if the log has lost queries that no refresh read.
#}
{% macro history_to_sweep(registry, since) %}
    {% set progress = dbt_impact._log_progress(registry) if dbt_impact.reads_warehouse_log() else {} %}
    {% set last = progress.get('last') %}
    {% set is_remembered = last and since >= progress['earliest'] %}
    {% set source = dbt_impact.history_source(since=[since, progress['resume_at']] | max if is_remembered else since) %}
    {% if is_remembered and last['log_name'] != source['name'] %}
        {{ return(dbt_impact.history_source(since=since)) }}
    {% elif last and source['is_native'] and [since, last['last_at']] | max < source['starts_at'] %}
        {% do source.update(lost_since=last['last_at']) %}
    {% endif %}
    {{ return(source) }}
{% endmacro %}
