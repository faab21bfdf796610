{#
    The incident log, folded into the present. Its entries are `opened`, `drop` (its `change`) and
    `resolved` for an incident, and `hit` and `released` for an asset in it. None undoes an earlier one,
    so neither their order nor a repeat matters. The views, the operations and the guard all read it here.
#}

{# One row for each incident. If it was opened again with an earlier `since`, that one stands. #}
{% macro incidents_in(log) -%}
    select
        openings.incident_id,
        openings.asset_id,
        openings.name,
        openings.column_names,
        openings.reason,
        openings.since,
        openings.since_text,
        entries.changed_by,
        entries.is_drop,
        entries.opened_at,
        openings.recorded_by as opened_by,
        entries.resolved_at
    from (
        select
            entries.*,
            row_number() over (
                partition by entries.incident_id order by entries.since, entries.recorded_at
            ) as opening_number
        from {{ log }} as entries
        where entries.entry = 'opened'
    ) as openings
    inner join (
        select
            incident_id,
            max(changed_by) as changed_by,
            count(case when entry = 'drop' then 1 end) > 0 as is_drop,
            min(case when entry = 'opened' then recorded_at end) as opened_at,
            min(case when entry = 'resolved' then recorded_at end) as resolved_at
        from {{ log }}
        group by incident_id
    ) as entries on openings.incident_id = entries.incident_id
    where openings.opening_number = 1
{%- endmacro %}


{# One row for each incident and asset that it hit. `is_open` until it is released or resolved. #}
{% macro incident_assets_in(log) -%}
    select
        hits.incident_id,
        hits.asset_id,
        hits.name,
        hits.status,
        hits.is_agreed,
        hits.released_at,
        hits.released_at is null and incidents.resolved_at is null as is_open,
        incidents.reason,
        incidents.since,
        incidents.since_text
    from (
        select
            incident_id,
            asset_id,
            max(name) as name,
            case when max(case when status = 'hold' then 1 else 0 end) = 1 then 'hold' else 'banner' end as status,
            max(case when is_agreed then 1 else 0 end) = 1 as is_agreed,
            min(case when entry = 'released' then recorded_at end) as released_at
        from {{ log }}
        where entry in ('hit', 'released')
        group by incident_id, asset_id
    ) as hits
    inner join ({{ dbt_impact.incidents_in(log) }}) as incidents on hits.incident_id = incidents.incident_id
{%- endmacro %}


{# One row for each asset that is held or bannered at the time `now`, which is SQL. Hold wins. #}
{% macro statuses_in(log, now) -%}
    select
        asset_id,
        name,
        status,
        incident_ids,
        since,
        case when status = 'hold' then 'On hold. ' else '' end || reasons
            || ' The last good data is from before ' || since_text || ', '
            || case
                when minutes < 2 then 'a minute'
                when minutes < 120 then {{ dbt_impact.whole_number_text('minutes') }} || ' minutes'
                when minutes < 2880 then {{ dbt_impact.whole_number_text('minutes / 60') }} || ' hours'
                else {{ dbt_impact.whole_number_text('minutes / 1440') }} || ' days'
            end || ' ago.' as banner_text
    from (
        select
            asset_id,
            max(name) as name,
            case when max(case when status = 'hold' then 1 else 0 end) = 1 then 'hold' else 'banner' end as status,
            {{ dbt_impact.string_agg('incident_id', order_by='age_rank') }} as incident_ids,
            {{ dbt_impact.string_agg(
                "case when right(reason, 1) in ('.', '!', '?') then reason else reason || '.' end", ' ', 'age_rank'
            ) }} as reasons,
            min(since) as since,
            max(case when age_rank = 1 then since_text end) as since_text,
            {{ dbt.datediff('min(since)', now, 'minute') }} as minutes
        from (
            select
                hits.*,
                row_number() over (partition by hits.asset_id order by hits.since, hits.incident_id) as age_rank
            from ({{ dbt_impact.incident_assets_in(log) }}) as hits
            where hits.is_open
        ) as open_hits
        group by asset_id
    ) as troubled
{%- endmacro %}


{% macro whole_number_text(expression) %}
    {{ return(dbt_impact.as_type(dbt_impact.as_type('floor(' ~ expression ~ ')', 'bigint'))) }}
{% endmacro %}
