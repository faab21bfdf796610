{#
    The columns of a job's inputs that its latest run may not have met, and that a `select *` would
    read next time: (source_asset_id, source_column, target_asset_id). The input's schema facet says
    which it met. Without one, a column is newer if it appeared after the run began. Those that a
    table had when it was first seen have no known age, and count as older.
#}
{% macro columns_newer_than_runs() -%}
    {%- set facts = dbt_impact.own_ref('stg_impact_events') -%}
    {%- set event_assets = dbt_impact.own_ref('int_impact_event_assets') -%}
    {%- set columns = dbt_impact.own_ref('int_impact_columns') -%}

    with run_inputs as (
        select
            facts.emitter_key,
            facts.run_id,
            facts.fact,
            datasets.asset_id,
            coalesce(facts.source_column, case when facts.fact = 'input_field' then facts.column_name end) as met_column
        from {{ facts }} as facts
        inner join {{ event_assets }} as datasets
            on case when facts.fact = 'lineage' then facts.source_key else facts.dataset_key end = datasets.event_key
        where facts.standing = 'settled' and facts.fact in ('input_field', 'lineage')
    ),

    traced_inputs as (
        select
            run_inputs.emitter_key,
            run_inputs.run_id,
            run_inputs.asset_id,
            max(case when run_inputs.fact = 'input_field' then 1 else 0 end) = 1 as has_schema,
            min(starts.started_at) as started_at
        from run_inputs
        inner join (
            select emitter_key, run_id, min(event_at) as started_at
            from {{ facts }}
            where fact = 'event' and standing = 'settled'
            group by emitter_key, run_id
        ) as starts on run_inputs.emitter_key = starts.emitter_key and run_inputs.run_id = starts.run_id
        group by run_inputs.emitter_key, run_inputs.run_id, run_inputs.asset_id
    ),

    appearances as (
        select asset_id, column_key, appeared_at, min(appeared_at) over (partition by asset_id, seen_by) as table_seen_at
        from (
            select asset_id, lower(column_name) as column_key, first_seen_at as appeared_at, 'refresh' as seen_by
            from {{ columns }}
            where asset_id in (select traced_inputs.asset_id from traced_inputs)
            union all
            select datasets.asset_id, facts.column_name, facts.event_at, 'event'
            from {{ facts }} as facts
            inner join {{ event_assets }} as datasets on facts.dataset_key = datasets.event_key
            where facts.fact = 'first_write'
        ) as both_kinds
    )

    select distinct
        traced_inputs.asset_id as source_asset_id,
        input_columns.column_name as source_column,
        traced_inputs.emitter_key as target_asset_id
    from traced_inputs
    inner join {{ columns }} as input_columns on traced_inputs.asset_id = input_columns.asset_id
    left join appearances
        on input_columns.asset_id = appearances.asset_id
        and lower(input_columns.column_name) = appearances.column_key
        and appearances.appeared_at > appearances.table_seen_at
    left join run_inputs as met
        on traced_inputs.emitter_key = met.emitter_key
        and traced_inputs.run_id = met.run_id
        and traced_inputs.asset_id = met.asset_id
        and lower(input_columns.column_name) = met.met_column
    where met.met_column is null and (
        appearances.appeared_at > traced_inputs.started_at
        or (traced_inputs.has_schema and input_columns.column_state != 'dropped')
    )
{%- endmacro %}
