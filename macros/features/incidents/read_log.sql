{#
    The incident log only ever gains rows. Its entries are `opened`, `updated`, `remark`, `drop` (the incident's
    `change`), `fixed` and `resolved` for an incident, and `hit` and `released` for an asset in it. The last `updated`
    says what the incident is now, and the last `fixed` when its table was fixed or, with no time, that it was not.
    No other undoes an earlier one, so neither their order nor a repeat matters.
    The views, the operations and the guard share these CTEs:
      incidents        one row for each incident
      incident_assets  one row for each incident and asset that it hit
#}
{% macro incident_ctes(log) -%}
    descriptions as (
        select
            incident_id, asset_id, name, column_names, reason, since, since_text, changed_by,
            {#- Of two people who open it at once, the one with the earlier `since` counts. #}
            row_number() over (
                partition by incident_id
                order by entry desc, case when entry = 'updated' then recorded_at end desc, since, recorded_at, reason
            ) as choice
        from {{ log }}
        where entry in ('opened', 'updated')
    ),

    progress as (
        select
            incident_id,
            max(changed_by) as changed_by,
            count(case when entry = 'drop' then 1 end) > 0 as is_drop,
            min(case when entry = 'opened' then recorded_at end) as opened_at,
            min(case when entry = 'opened' then recorded_by end) as opened_by,
            count(case when entry = 'drop' and status = 'missing' then 1 end) > 0 as was_missing,
            max(case when entry = 'fixed' and recency = 1 then since end) as fixed_at,
            max(case when entry = 'fixed' and since is null then recorded_at end) as unfixed_at,
            min(case when entry = 'resolved' then recorded_at end) as resolved_at
        from (
            select entries.*, row_number() over (partition by incident_id, entry order by recorded_at desc) as recency
            from {{ log }} as entries
        ) as entries
        group by incident_id
    ),

    incidents as (
        select
            descriptions.incident_id, descriptions.asset_id, descriptions.name, descriptions.column_names,
            descriptions.reason, descriptions.since, descriptions.since_text,
            coalesce(descriptions.changed_by, progress.changed_by) as changed_by,
            progress.is_drop, progress.was_missing, progress.opened_at, progress.opened_by, progress.fixed_at,
            coalesce(progress.unfixed_at, progress.opened_at) as last_bad_at, progress.resolved_at
        from descriptions
        inner join progress on descriptions.incident_id = progress.incident_id
        where descriptions.choice = 1
    ),

    hits as (
        select
            incident_id,
            asset_id,
            max(name) as name,
            coalesce(max(case when status = 'hold' then 'hold' end), 'banner') as status,
            min(case when entry = 'released' then recorded_at end) as released_at
        from {{ log }}
        where entry in ('hit', 'released')
        group by incident_id, asset_id
    ),

    incident_assets as (
        select
            hits.incident_id, hits.asset_id, hits.name, hits.status, hits.released_at,
            hits.released_at is null and incidents.resolved_at is null as is_open,
            incidents.reason, incidents.since, incidents.since_text, incidents.last_bad_at
        from hits
        inner join incidents on hits.incident_id = incidents.incident_id
    )
{%- endmacro %}


{# CTEs that end in `statuses`: one row for each asset that is held or bannered. `now` is SQL for the time. #}
{% macro status_ctes(log, now) -%}
    {{ dbt_impact.incident_ctes(log) }},

    open_hits as (
        select
            incident_id, asset_id, name, status, since, since_text,
            case when right(reason, 1) in ('.', '!', '?') then reason else reason || '.' end as sentence,
            row_number() over (partition by asset_id order by since, incident_id) as age_rank
        from incident_assets
        where is_open
    ),

    open_assets as (
        select
            asset_id,
            max(name) as name,
            coalesce(max(case when status = 'hold' then 'hold' end), 'banner') as status,
            {{ dbt_impact.string_agg('incident_id', order_by='age_rank') }} as incident_ids,
            {{ dbt_impact.string_agg('sentence', ' ', 'age_rank') }} as reasons,
            min(since) as since,
            max(case when age_rank = 1 then since_text end) as since_text,
            {{ dbt.datediff('min(since)', now, 'minute') }} as minutes
        from open_hits
        group by asset_id
    ),

    {%- set age = dbt_impact.as_type(dbt_impact.as_type(
        'floor(minutes / case when minutes < 120 then 1 when minutes < 2880 then 60 else 1440 end)', 'bigint'
    )) %}

    statuses as (
        select
            asset_id, name, status, incident_ids, since,
            case when status = 'hold' then 'On hold. ' else '' end || reasons
                || ' The last good data is from before ' || since_text || ', '
                || case
                    when minutes < 2 then 'a minute'
                    when minutes < 120 then {{ age }} || ' minutes'
                    when minutes < 2880 then {{ age }} || ' hours'
                    else {{ age }} || ' days'
                end || ' ago.' as banner_text
        from open_assets
    )
{%- endmacro %}


{# The incidents that meet a SQL condition, as JSON carries them, oldest first. #}
{% macro find_incidents(log, condition) %}
    {% set incidents = dbt_impact.fetch_rows(
        'with ' ~ dbt_impact.incident_ctes(log)
        ~ ' select incident_id, asset_id, name, column_names, reason, changed_by, since, opened_at, opened_by,'
        ~ ' fixed_at, resolved_at, is_drop, was_missing from incidents where ' ~ condition ~ ' order by since, opened_at, incident_id'
    ) %}
    {% for row in incidents %}
        {% set columns = row.pop('column_names') %}
        {% do row.update(table=row.pop('name'), column=columns.split(';') if ';' in (columns or '') else columns) %}
        {% for key in ['since', 'opened_at', 'fixed_at', 'resolved_at'] %}
            {% do row.update({key: dbt_impact.iso_time(row[key])}) %}
        {% endfor %}
    {% endfor %}
    {{ return(incidents) }}
{% endmacro %}


{# The incident with a typed id. An unknown one is an error that lists those that are open. #}
{% macro find_incident(registry, typed) %}
    {% set log = dbt_impact.registry_table(registry, 'impact_incident_log') %}
    {% set id = (typed | string | trim | lower) if typed is not none else '' %}
    {% for incident in dbt_impact.find_incidents(log, 'incident_id = ' ~ dbt_impact.sql_literal(id)) %}
        {{ return(incident) }}
    {% endfor %}
    {% set open = [] %}
    {% for other in dbt_impact.find_incidents(log, 'resolved_at is null') %}
        {% set columns = dbt_impact.column_argument(other['column']) | join(';') %}
        {% do open.append(other['incident_id'] ~ ' (' ~ [other['table'], columns] | select | join('.') ~ ')') %}
    {% endfor %}
    {% do dbt_impact.raise_error(
        ('there is no incident "' ~ typed ~ '" in ' ~ registry['name'] if id else 'incident_id is required')
        ~ '. ' ~ ('These are open: ' ~ dbt_impact.some_of(open, 10) if open else 'None is open') ~ '.'
    ) %}
{% endmacro %}


{% macro find_incident_assets(log, condition) %}
    {{ return(dbt_impact.fetch_rows(
        'with ' ~ dbt_impact.incident_ctes(log) ~ ' select * from incident_assets where ' ~ condition
        ~ ' order by lower(name), asset_id, since, incident_id'
    )) }}
{% endmacro %}


{# As `find_asset`, but an asset that has left the registry is still found while an incident has it. #}
{% macro find_status_asset(registry, typed) %}
    {% set name = dbt_impact.sql_literal(dbt_impact.text_argument('asset', typed, required=true)) %}
    {% set assets = dbt_impact.registry_table(registry, 'impact_assets') %}
    {% set departed = dbt_impact.find_incident_assets(
        dbt_impact.registry_table(registry, 'impact_incident_log'),
        'is_open and lower(' ~ name ~ ') in (lower(name), lower(asset_id))'
        ~ ' and asset_id not in (select known.asset_id from ' ~ assets ~ ' as known)'
    ) %}
    {{ return(departed[0] if departed else dbt_impact.find_asset(registry, typed, 'asset')) }}
{% endmacro %}
