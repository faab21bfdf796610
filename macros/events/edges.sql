{#
    The edges that events give. A job stands between its inputs and its outputs, and has a column
    for each one that it writes, so that a column is followed through it. dbt's own builds and
    dataset events have no job: their edges are direct, and only ever add to a pair.
#}
{% macro emitted_edges() -%}
    {%- set event_assets = dbt_impact.own_ref('int_impact_event_assets') -%}
    {#- Most projects have no events, and this is the longest query of a refresh to plan. -#}
    {%- if dbt_impact.is_building() and not dbt_impact.fetch_rows('select 1 as found from ' ~ event_assets ~ ' limit 1') -%}
        {{ return(dbt_impact.no_rows({
            'source_asset_id': 'text', 'source_column': 'text', 'target_asset_id': 'text', 'target_column': 'text',
            'kind': 'text', 'derivation': 'text', 'clause': 'text', 'is_pair_only': 'boolean', 'narrows': 'text',
            'last_seen_at': 'timestamp',
        })) }}
    {%- endif -%}

    with facts as (
        select * from {{ dbt_impact.own_ref('stg_impact_events') }} where standing in ('settled', 'adds')
    ),

    runs as (
        select
            facts.emitter_key,
            facts.run_id,
            max(case when jobs.resource_type = 'job' then jobs.asset_id end) as job_id,
            max(facts.standing) = 'settled' as is_settled,
            max(case when facts.has_extraction_error then 1 else 0 end) = 1 as has_extraction_error,
            max(facts.event_at) as last_seen_at
        from facts
        left join {{ event_assets }} as jobs on facts.emitter_key = jobs.event_key
        where facts.fact = 'event'
        group by facts.emitter_key, facts.run_id
    ),

    table_columns as (
        {{ dbt_impact.columns_ever_seen() }}
    ),

    statements as (
        select
            runs.*,
            facts.fact,
            datasets.asset_id,
            coalesce(own.column_name, own_struct.column_name, facts.column_name) as column_name,
            facts.column_name as field,
            sources.asset_id as source_asset_id,
            coalesce(used.column_name, used_struct.column_name, facts.source_column) as source_column,
            facts.kind,
            facts.clause,
            {# A name that the table never had may have meant any of its columns. #}
            facts.is_vague or (
                coalesce(used.column_name, used_struct.column_name) is null
                and seen_sources.asset_id is not null
            ) as is_vague
        from facts
        inner join runs on facts.emitter_key = runs.emitter_key and facts.run_id = runs.run_id
        inner join {{ event_assets }} as datasets on facts.dataset_key = datasets.event_key
        left join {{ event_assets }} as sources on facts.source_key = sources.event_key
        left join (select distinct asset_id from table_columns) as seen_sources
            on sources.asset_id = seen_sources.asset_id
        {%- for alias, asset, field in [('own', 'datasets', 'column_name'), ('used', 'sources', 'source_column')] %}
        left join table_columns as {{ alias }}
            on {{ asset }}.asset_id = {{ alias }}.asset_id and facts.{{ field }} = lower({{ alias }}.column_name)
        left join table_columns as {{ alias }}_struct
            on {{ asset }}.asset_id = {{ alias }}_struct.asset_id
            and {{ dbt_impact.regex_group('facts.' ~ field, '^([^.]+)[.]') }} = lower({{ alias }}_struct.column_name)
        {%- endfor %}
    ),

    lineage as (
        select * from statements where fact = 'lineage' and source_asset_id || source_column is not null
    ),

    inputs as (
        select emitter_key, run_id, asset_id, max(is_traced) = 1 as is_traced
        from (
            select emitter_key, run_id, asset_id, 0 as is_traced from statements where fact = 'input'
            union all
            select emitter_key, run_id, source_asset_id as asset_id, 1 as is_traced from lineage
        ) as named
        group by emitter_key, run_id, asset_id
    ),

    output_fields as (
        select emitter_key, run_id, asset_id, fact, field, is_vague
        from statements
        where fact in ('output', 'field', 'lineage')

        {# The warehouse stands in for the missing schema facet of a table that dbt knows. #}
        union all
        select undescribed.emitter_key, undescribed.run_id, undescribed.asset_id, 'field', lower(seen.column_name), false
        from (
            select emitter_key, run_id, asset_id
            from statements
            where fact in ('output', 'field')
            group by emitter_key, run_id, asset_id
            having count(case when fact = 'field' then 1 end) = 0
        ) as undescribed
        inner join {{ dbt_impact.own_ref('stg_impact_node_columns') }} as seen
            on undescribed.asset_id = seen.asset_id and seen.found_in = 'warehouse'
    ),

    {# Without a list of an output's columns, nothing shows that its lineage has them all. #}
    outputs as (
        select
            emitter_key,
            run_id,
            asset_id,
            max(is_traced) = 1 as is_traced,
            max(is_listed) = 1 and max(is_traced) = 1 and max(is_vague) = 0 and min(coalesce(is_traced, 1)) = 1
                as is_complete
        from (
            select
                emitter_key,
                run_id,
                asset_id,
                case when field != '*' then max(case when fact = 'lineage' then 1 else 0 end) end as is_traced,
                max(case when fact = 'lineage' and is_vague then 1 else 0 end) as is_vague,
                max(case when fact = 'field' then 1 else 0 end) as is_listed
            from output_fields
            group by emitter_key, run_id, asset_id, field
        ) as output_columns
        group by emitter_key, run_id, asset_id
    ),

    job_outputs as (
        select
            runs.job_id,
            outputs.asset_id,
            {# The same column name in two outputs is two columns of the job. #}
            case when count(*) over (partition by runs.job_id) > 1 then lower(assets.name) || '.' else '' end as prefix,
            max(case when outputs.is_traced then 1 else 0 end) = 1 as is_traced,
            max(case when runs.is_settled then 1 else 0 end) = 1
                and min(case when outputs.is_complete or not runs.is_settled then 1 else 0 end) = 1 as is_complete,
            max(runs.last_seen_at) as last_seen_at
        from outputs
        inner join runs on outputs.emitter_key = runs.emitter_key and outputs.run_id = runs.run_id
        inner join {{ dbt_impact.own_ref('int_impact_assets') }} as assets on outputs.asset_id = assets.asset_id
        where runs.job_id is not null
        group by runs.job_id, outputs.asset_id, assets.name
    ),

    complete_jobs as (
        select job_id from job_outputs group by job_id having min(case when is_complete then 1 else 0 end) = 1
    ),

    job_inputs as (
        select
            runs.job_id,
            inputs.asset_id,
            max(complete_jobs.job_id) is not null and coalesce(min(case
                when not runs.is_settled then null
                when inputs.is_traced and not runs.has_extraction_error then 1
                else 0
            end), 0) = 1 as is_complete,
            max(runs.last_seen_at) as last_seen_at
        from inputs
        inner join runs on inputs.emitter_key = runs.emitter_key and inputs.run_id = runs.run_id
        left join complete_jobs on runs.job_id = complete_jobs.job_id
        where runs.job_id is not null
        group by runs.job_id, inputs.asset_id
    ),

    job_lineage as (
        select lineage.*, job_outputs.prefix || lineage.column_name as job_column
        from statements as lineage
        inner join job_outputs on lineage.job_id = job_outputs.job_id and lineage.asset_id = job_outputs.asset_id
        where lineage.fact = 'lineage'
    ),

    direct as (
        select source_asset_id, source_column, asset_id, column_name, kind, clause, last_seen_at, emitter_key
        from lineage
        where job_id is null
        union all
        select inputs.asset_id, '*', outputs.asset_id, '*', 'unknown', null, runs.last_seen_at, runs.emitter_key
        from runs
        inner join inputs on runs.emitter_key = inputs.emitter_key and runs.run_id = inputs.run_id
        inner join outputs on runs.emitter_key = outputs.emitter_key and runs.run_id = outputs.run_id
        where runs.job_id is null
    ),

    edges as (
        select
            asset_id as source_asset_id,
            '*' as source_column,
            job_id as target_asset_id,
            '*' as target_column,
            'unknown' as kind,
            {{ dbt_impact.null_as() }} as clause,
            is_complete as is_narrowing,
            last_seen_at
        from job_inputs

        union all
        select source_asset_id, source_column, job_id, job_column, kind, clause, false, last_seen_at
        from job_lineage
        where source_asset_id || source_column is not null

        {# What is not known of a job's columns is already said on the way into it. #}
        union all
        select job_id, '*', asset_id, '*', case when is_traced then 'unknown' else 'read' end, null, true, last_seen_at
        from job_outputs

        union all
        select job_id, job_column, asset_id, column_name, 'copy', null, false, last_seen_at
        from job_lineage
        where column_name != '*'

        {# A current parse knows a model better than dbt's events do. #}
        union all
        select
            direct.source_asset_id, direct.source_column, direct.asset_id, direct.column_name,
            direct.kind, direct.clause, false, direct.last_seen_at
        from direct
        inner join {{ dbt_impact.own_ref('int_impact_assets') }} as targets on direct.asset_id = targets.asset_id
        where direct.source_asset_id != direct.asset_id
            and (direct.emitter_key like 'dataset.%' or targets.parse_state != 'resolved')
    )

    select
        source_asset_id,
        source_column,
        target_asset_id,
        case when kind = 'inspect' then '*' else target_column end as target_column,
        kind,
        {{ dbt_impact.as_type("'emitted'") }} as derivation,
        clause,
        kind = 'unknown' as is_pair_only,
        case when is_narrowing then 'event' end as narrows,
        last_seen_at
    from edges
{%- endmacro %}
