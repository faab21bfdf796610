{#
    How much of a warehouse's own log has been read. It is huge and may be billed by the byte, so a
    refresh starts where the last one ended. In impact_history, the `scan` row holds that end, a
    `searched` row that of each table, and a `hole` row each stretch that the log lost unread.
#}

{#
    The log for a refresh. A warehouse's own is read from as far back as it goes only when memory
    is of another log, or when one of `tables` has a past in which it was not looked for.
#}
{% macro unread_history(tables, remembered) %}
    {% if not dbt_impact.is_building() or not dbt_impact.reads_warehouse_log() %}
        {{ return(dbt_impact.history_source()) }}
    {% endif %}
    {% set earliest = dbt_impact.midnight_before(dbt_impact.as_of(), dbt_impact.days_to_scan()) %}
    {% set last = dbt_impact.last_scan('(' ~ remembered ~ ') as remembered') %}
    {% set resumed = dbt_impact.resume_at(last) or earliest %}
    {% set source = dbt_impact.history_source(since=resumed) %}
    {% if not source['is_native'] %}
        {{ return(source) }}
    {% endif %}

    {# What a scan looks for. Memory of a scan that looked for less is filled in from the whole log. #}
    {% set signature = ['views', dbt_impact.days_to_scan(), source['reads'] is not none, source['lineage'] is not none] | join(' ') %}
    {% if earliest < resumed and (
        (last['log_name'], last['signature']) != (source['name'], signature)
        or dbt_impact.fetch_rows(dbt_impact.unsearched_tables(tables, remembered, resumed))
    ) %}
        {% set source = dbt_impact.history_source(since=earliest) %}
    {% endif %}
    {{ return(dict(source, signature=signature)) }}
{% endmacro %}


{#
    A query with a row if one of `tables` may have been read before `resumed`, and was not looked for
    then. A model that is new to the warehouse has no such past: since then, a refresh has listed
    its schema without finding it. A source may have been there all along, hidden from dbt's role.
#}
{% macro unsearched_tables(tables, remembered, resumed) -%}
    {%- set key, resumed = dbt_impact.relation_key, dbt_impact.timestamp_literal(resumed) -%}
    with holdings as (
        {{ dbt_impact.last_holdings() }}
    ),

    listed_schemas as (
        select distinct {{ key('holdings', "''") }} as schema_key
        from holdings
        where is_in_built_schema and warehouse_state = 'present' and last_present_at >= {{ resumed }}
    ),

    older_tables as (
        select {{ key('holdings') }} as relation_key from holdings where last_present_at is not null
        union all
        select {{ key('holdings', 'holdings.tombstone_name') }} from holdings where warehouse_state = 'tombstoned'
    ),

    searched as (
        select asset_id, column_name as searched_name
        from ({{ remembered }}) as remembered
        where grain = 'searched' and last_at >= {{ resumed }}
    )

    select known.asset_id
    from ({{ tables }}) as known
    left join searched
        on known.asset_id = searched.asset_id and {{ dbt_impact.searched_name('known') }} = searched.searched_name
    left join listed_schemas on {{ key('known', "''") }} = listed_schemas.schema_key
    left join older_tables on {{ key('known') }} = older_tables.relation_key
    where searched.asset_id is null and (
        listed_schemas.schema_key is null
        or older_tables.relation_key is not null
        or not {{ dbt_impact.regex_finds('known.asset_id', '^(?:model|seed|snapshot)[.]') }}
    )
    limit 1
{%- endmacro %}


{% macro searched_name(known) %}
    {{ return('coalesce(' ~ dbt_impact.relation_key(known) ~ ', lower(' ~ known ~ '.table_name))') }}
{% endmacro %}


{# The log for a sweep: its window, less what the refreshes have read. `lost_since` starts a new hole. #}
{% macro history_to_sweep(registry, since) %}
    {% set last = dbt_impact.last_scan(dbt_impact.registry_table(registry, 'impact_history'))
        if dbt_impact.reads_warehouse_log() else {} %}
    {% set is_remembered = last and since >= dbt_impact.midnight_before(dbt_impact.as_of(), dbt_impact.days_to_scan()) %}
    {% set source = dbt_impact.history_source(since=[since, dbt_impact.resume_at(last)] | max if is_remembered else since) %}
    {% if is_remembered and last['log_name'] != source['name'] %}
        {{ return(dbt_impact.history_source(since=since)) }}
    {% elif last and source['is_native'] and [since, last['last_at']] | max < source['starts_at'] %}
        {% do source.update(lost_since=last['last_at']) %}
    {% endif %}
    {{ return(source) }}
{% endmacro %}


{% macro days_to_scan() %}
    {{ return(dbt_impact.days_setting('impact_history_days') or dbt_impact.days_setting('impact_unused_days')) }}
{% endmacro %}


{% macro last_scan(history) %}
    {{ return(dbt_impact.fetch_rows(
        'select log_name, signature, last_at from ' ~ history ~ " where grain = 'scan'"
    ) | first | default({})) }}
{% endmacro %}


{# Days are counted whole. The day before is read again, as a query may be logged only when it ends. #}
{% macro resume_at(last) %}
    {{ return(dbt_impact.midnight_before([last['last_at'], dbt_impact.as_of()] | min, 1) if last else none) }}
{% endmacro %}


{#
    The rows of progress that this scan adds. A partial log adds none, so that it is read
    again once it is whole, and what it has lost by then is a hole.
#}
{% macro progress_rows(source, shape) -%}
    {%- set log_name = dbt_impact.sql_literal(source['name']) -%}
    {%- set starts_at = dbt_impact.timestamp_literal(source['starts_at']) -%}
    {#- A log that is later than usual reaches only to its last statement. -#}
    {%- set seen = '(select max(last_at) as logged_until from log_days) as seen' -%}
    {%- set ends_at = 'least(logged_until, ' ~ dbt_impact.timestamp_literal(source['ends_at']) ~ ')' -%}
    {{ dbt_impact.history_row(
        shape, 'scan', log_name, signature=dbt_impact.sql_literal(source['signature']), first_at=starts_at, last_at=ends_at
    ) }}
    from {{ seen }}
    where logged_until is not null

    union all
    {{ dbt_impact.history_row(
        shape, 'searched', log_name, ['asset_id'], column_name=dbt_impact.searched_name('known_tables'), last_at=ends_at
    ) }}
    from known_tables
    cross join {{ seen }}
    where logged_until is not null

    union all
    {{ dbt_impact.history_row(
        shape, 'hole', log_name, activity_date='read_until', first_at='read_until', last_at=starts_at
    ) }}
    from (
        select coalesce(
            max(case when grain = 'scan' then last_at end),
            min(case when grain = 'log' and log_name = {{ log_name }} then first_at end)
        ) as read_until
        from remembered
    ) as progress
    where read_until < {{ starts_at }}
{%- endmacro %}
