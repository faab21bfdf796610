{# Where the query log and the registry disagree about who reads what. #}
{% macro reader_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sql_sentence -%}
    {%- set assets = dbt_impact.own_ref('int_impact_assets') -%}
    {%- set readers = dbt_impact.own_ref('int_impact_readers') -%}
    {%- set what = "{sources.name}{case when column_name is not null then '.' || column_name end}" -%}

    {{ gap(
        "'unregistered_reader'",
        say('{readers.user_name} reads {sources.name} on a schedule, and no asset has that reads_as.'
            ~ ' impact_sweep prints the rows that register it.'),
        'readers.reader_asset_id', 'sources.asset_id',
    ) }}
    from {{ readers }} as readers
    inner join {{ assets }} as sources on readers.asset_id = sources.asset_id
    where readers.registered_as is null and readers.reader_asset_id is not null and readers.matched_by != 'view'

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

    {% if dbt_impact.get_var('impact_history_input') is not none -%}
    union all
    {{ gap(
        "'only_asserted'",
        say('{targets.name} is said to read {sources.name}, and nothing confirms it.'),
        'targets.asset_id', 'sources.asset_id',
    ) }}
    from (
        select source_asset_id, target_asset_id
        from {{ dbt_impact.own_ref('int_impact_edges') }}
        group by source_asset_id, target_asset_id
        having count(case when derivation != 'asserted' then 1 end) = 0
    ) as pairs
    inner join {{ assets }} as sources on pairs.source_asset_id = sources.asset_id
    inner join {{ assets }} as targets on pairs.target_asset_id = targets.asset_id
    {%- endif %}
{%- endmacro %}


{# Each table (with a null column) and column that a registered login read and none of its assets declares. #}
{% macro undeclared_reads(readers, assets) -%}
    {%- set registered_reads -%}
        select distinct asset_id, user_name, reader_asset_id, is_shared_login
        from {{ readers }}
        where registered_as is not null
            and queries > 0
            and matched_by != 'view'
            and asset_id != coalesce(reader_asset_id, '')
            and (last_seen is null or last_seen >= {{ dbt_impact.timestamp_literal(dbt_impact.oldest_live_read()) }})
    {%- endset -%}

    select seen.asset_id, seen.user_name, seen.reader_asset_id, seen.is_shared_login, seen.column_name
    from (
        select registered_reads.*, {{ dbt_impact.null_as() }} as column_name
        from ({{ registered_reads }}) as registered_reads
        union all
        select registered_reads.*, named.column_name
        from ({{ registered_reads }}) as registered_reads
        inner join ({{ dbt_impact.live_column_reads() }}) as named
            on registered_reads.asset_id = named.asset_id and registered_reads.user_name = named.user_name
        where not named.is_by_view
    ) as seen
    left join (
        select logins.login, edges.source_asset_id, edges.source_column
        from {{ dbt_impact.own_ref('int_impact_edges') }} as edges
        inner join ({{ dbt_impact.asset_logins(assets) }}) as logins on edges.target_asset_id = logins.asset_id
        where edges.derivation != 'observed' and edges.narrowed_by is null
    ) as declared on seen.asset_id = declared.source_asset_id and lower(seen.user_name) = declared.login
    group by seen.asset_id, seen.user_name, seen.reader_asset_id, seen.is_shared_login, seen.column_name
    having count(case
        when declared.source_column in ('*', coalesce(seen.column_name, declared.source_column)) then 1
    end) = 0
{%- endmacro %}


{% macro reader_gap_types() %}
    {% set compared = 'Comparing the query log with the registry' %}
    {{ return({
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
