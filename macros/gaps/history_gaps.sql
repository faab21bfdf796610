{# Where the query log disagrees with the registry, and what no log shows. #}
{% macro history_gaps() -%}
    {{ dbt_impact.inventory_gaps() }}
    union all
    {% if dbt_impact.setting('impact_history_input') is none -%}
    {{ dbt_impact.select_gap("'no_history'", dbt_impact.literal(
        'No query history is configured, so a reader that nobody registered cannot be found. '
        ~ dbt_impact.history_setup()
    )) }}
    {%- else -%}
    {{ dbt_impact.log_gaps() }}
    {%- endif %}
    union all
    {{ dbt_impact.reader_gaps() }}
{%- endmacro %}


{% macro inventory_gaps() -%}
    {%- set paths = {
        'exports': 'scheduled notebooks, stray cron jobs, reverse ETL and file exports',
        'bi': 'BI extracts and spreadsheets',
    } -%}
    {%- set given = dbt_impact.setting('impact_inventories') -%}
    {%- if given is not mapping or given | reject('in', paths) | list -%}
        {%- do dbt_impact.fail(
            'impact_inventories is ' ~ given ~ '. Write it as {exports: YYYY-MM-DD, bi: YYYY-MM-DD}.'
        ) -%}
    {%- endif -%}
    {%- for inventory, words in paths.items() %}
        {%- set reading = dbt_impact.read_date(given[inventory]) if given.get(inventory) else {} %}
        {%- if 'problem' in reading %}
            {%- do dbt_impact.fail('impact_inventories, ' ~ inventory ~ ': the date ' ~ reading['problem']) %}
        {%- endif %}
        {#- A day's grace, since the person's date may be ahead of UTC's. #}
        {%- set tomorrow = (dbt_impact.now() + modules.datetime.timedelta(days=1)).date().isoformat() %}
    {{ dbt_impact.select_gap("'unlogged_paths'", dbt_impact.literal(
        'No log shows where ' ~ words ~ ' take the data. Register them, then set impact_inventories.'
        ~ inventory ~ ' to the date' ~ (', which cannot be in the future.' if reading else '.')
    )) }}
    from (select 1 as one) as once
    where {{ '1 = 0' if reading and reading['date'] <= tomorrow else '1 = 1' }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# Faults of the log itself. #}
{% macro log_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sentence -%}
    {%- set scanned = dbt_impact.table('stg_impact_history') -%}
    {%- set log_window = '(' ~ dbt_impact.history_window(dbt_impact.table('impact_history')) ~ ') as log_window' -%}
    {%- set source = dbt_impact.history_source() or {'has_times': true, 'has_users': true} -%}

    {{ gap("'malformed_history_rows'", say(
        '{queries} of the rows in {log_name} could not be read, and the rest were. Each needs a'
        ~ ' user_name, a query_text and a started_at such as 2026-03-23 07:15:00.'
    )) }}
    from {{ scanned }}
    where grain = 'malformed' and queries > 0

    union all
    {{ gap("'history_silent'", say('{min(log_name)} holds no query')
        ~ " || coalesce(' after ' || " ~ dbt_impact.as_type('max(activity_date)') ~ ", '') || "
        ~ say('. Check that queries are still being logged there.')) }}
    from {{ scanned }}
    having count(case when grain = 'log' then 1 end) = 0
        or max(last_at) < {{ dbt_impact.timestamp_literal(dbt_impact.log_silent_before()) }}

    union all
    {{ gap("'history_hole'", say(
        '{log_name} has no query for {longest_hole_days} days in a row. A reader that ran only then is not known.'
    )) }}
    from {{ log_window }}
    where longest_hole_days > {{ dbt_impact.log_quiet_days() }}

    {% for gap_type, detail in dbt_impact.log_caveats(source).items() %}
    union all
    {{ gap(dbt_impact.literal(gap_type), dbt_impact.literal(detail)) }}
    {% endfor %}

    union all
    {{ gap(
        "'only_asserted'",
        say('{targets.name} is said to read {sources.name}, and nothing confirms it.'),
        'targets.asset_id', 'sources.asset_id',
    ) }}
    from (
        select source_asset_id, target_asset_id
        from {{ dbt_impact.table('int_impact_edges') }}
        group by source_asset_id, target_asset_id
        having count(case when derivation != 'asserted' then 1 end) = 0
    ) as pairs
    inner join {{ dbt_impact.table('int_impact_assets') }} as sources on pairs.source_asset_id = sources.asset_id
    inner join {{ dbt_impact.table('int_impact_assets') }} as targets on pairs.target_asset_id = targets.asset_id
{%- endmacro %}


{# What a kind of log cannot say, by gap type. #}
{% macro log_caveats(source) %}
    {% set caveats = {} %}
    {% if not source['has_users'] %}
        {% do caveats.update(history_without_users=
            source['name'] ~ ' records no user, so readers are told apart by client marker and query shape.'
            ~ ' It shows only the clients that turn it on.'
        ) %}
    {% endif %}
    {% if not source['has_times'] %}
        {% do caveats.update(history_without_times=
            'pg_stat_statements has no times, so there is no window, and every reader counts as scheduled.'
        ) %}
    {% endif %}
    {% if source.get('is_partial') %}
        {% do caveats.update(history_partial=
            'The server logs only some statements to ' ~ source['name'] ~ '. Set log_min_duration_statement = 0.'
        ) %}
    {% endif %}
    {{ return(caveats) }}
{% endmacro %}


{% macro log_quiet_days() %}
    {{ return(dbt_impact.count_argument('impact_log_quiet_days', dbt_impact.setting('impact_log_quiet_days'))) }}
{% endmacro %}


{# A log whose last statement is older than this has stopped. #}
{% macro log_silent_before() %}
    {{ return(dbt_impact.now() - modules.datetime.timedelta(days=dbt_impact.log_quiet_days() + 1)) }}
{% endmacro %}


{# Reads that the registry did not know of. #}
{% macro reader_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sentence -%}
    {%- set assets = dbt_impact.table('int_impact_assets') -%}
    {%- set readers = dbt_impact.table('int_impact_readers') -%}
    {%- set what = "{sources.name}{case when column_name is not null then '.' || column_name end}" -%}

    {{ gap(
        "'unregistered_reader'",
        say('{readers.user_name} reads {sources.name} on a schedule, and no asset has that reads_as.'
            ~ ' impact_sweep prints the rows that register it.'),
        'readers.reader_asset_id', 'sources.asset_id',
    ) }}
    from {{ readers }} as readers
    inner join {{ assets }} as sources on readers.asset_id = sources.asset_id
    where readers.registered_as is null and readers.reader_asset_id is not null

    union all
    {{ gap(
        "case when is_shared_login then 'shared_login_read' else 'undeclared_read' end",
        'case when is_shared_login then '
        ~ say('{user_name} reads ' ~ what ~ ', which none of the assets that share that login declares.'
            ~ ' Add the edge to the one that does.')
        ~ ' else '
        ~ say('{targets.name} reads ' ~ what ~ ' as {user_name}, and does not declare it. Add the edge.')
        ~ ' end',
        'targets.asset_id', 'sources.asset_id', 'column_name',
    ) }}
    from ({{ dbt_impact.undeclared_reads(readers, assets) }}) as undeclared
    inner join {{ assets }} as sources on undeclared.asset_id = sources.asset_id
    left join {{ assets }} as targets on undeclared.reader_asset_id = targets.asset_id
{%- endmacro %}


{# Each table (with a null column) and column that a registered login read and none of its assets declares. #}
{% macro undeclared_reads(readers, assets) -%}
    with registered_reads as (
        select distinct asset_id, user_name, reader_asset_id, is_shared_login
        from {{ readers }}
        where registered_as is not null
            and queries > 0
            and asset_id != coalesce(reader_asset_id, '')
            and (last_seen is null or last_seen >= {{ dbt_impact.timestamp_literal(dbt_impact.oldest_live_read()) }})
    ),

    seen as (
        select registered_reads.*, {{ dbt_impact.null_as() }} as column_name
        from registered_reads
        union all
        select registered_reads.*, named.column_name
        from registered_reads
        inner join ({{ dbt_impact.live_column_reads() }}) as named
            on registered_reads.asset_id = named.asset_id and registered_reads.user_name = named.user_name
    ),

    declared as (
        select
            logins.login,
            edges.source_asset_id,
            edges.source_column
        from {{ dbt_impact.table('int_impact_edges') }} as edges
        inner join ({{ dbt_impact.asset_logins(assets) }}) as logins on edges.target_asset_id = logins.asset_id
        where edges.derivation != 'observed' and edges.narrowed_by is null
    )

    select seen.asset_id, seen.user_name, seen.reader_asset_id, seen.is_shared_login, seen.column_name
    from seen
    left join declared on seen.asset_id = declared.source_asset_id and lower(seen.user_name) = declared.login
    group by seen.asset_id, seen.user_name, seen.reader_asset_id, seen.is_shared_login, seen.column_name
    having count(case
        when declared.source_column in ('*', coalesce(seen.column_name, declared.source_column)) then 1
    end) = 0
{%- endmacro %}


{% macro history_gap_types() %}
    {% set log = {'scope': 'estate', 'found_by': 'Reading the query log'} %}
    {% set compared = 'Comparing the query log with the registry' %}
    {{ return({
        'no_history': {
            'scope': 'estate', 'hides': 'readers',
            'found_by': 'Checking the vars',
            'weakens': 'Any answer may miss a reader, and nothing can be called unread',
        },
        'unlogged_paths': {
            'scope': 'estate', 'hides': 'readers',
            'found_by': 'Checking the vars',
            'weakens': 'Any answer may miss a reader of a copy of the data',
        },
        'malformed_history_rows': dict(log, hides='readers', weakens='Any answer may miss a reader in those rows'),
        'history_silent': dict(log, hides='readers', weakens='Any answer may miss a new reader'),
        'history_partial': dict(log, hides='readers', weakens='Any answer may miss a reader whose queries are quick'),
        'history_hole': dict(log, weakens='Usage figures, and calling a table unread'),
        'history_without_users': dict(log, weakens='Who a reader is: two jobs with one query are one reader'),
        'history_without_times': dict(log, weakens='What already ran, and calling a table unread'),
        'unregistered_reader': {
            'found_by': compared,
            'weakens': 'Ranking and whom to tell: the reader has no audience or owner',
        },
        'undeclared_read': {
            'found_by': compared,
            'weakens': "The asset's other declarations may be out of date too",
        },
        'shared_login_read': {
            'hides': 'readers',
            'found_by': compared,
            'weakens': 'Answers that reach the table may miss whichever asset made the read',
        },
        'only_asserted': {
            'found_by': compared,
            'weakens': 'Answers may list an asset that no longer reads the table',
        },
    }) }}
{% endmacro %}
