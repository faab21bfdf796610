{# Where OpenLineage events stop. #}
{% macro event_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sql_sentence -%}
    {%- set facts = dbt_impact.own_ref('stg_impact_events') -%}
    {%- set event_assets = dbt_impact.own_ref('int_impact_event_assets') -%}

    {{ gap("'malformed_event'", say(
        "{events} {case when events = 1 then 'event was' else 'events were' end} left out of"
        ~ ' impact_events_input: {problem}. Correct the producer or the load.'
    )) }}
    from {{ facts }}
    where fact = 'malformed'

    {% if dbt_impact.get_var('impact_events_input') is not none %}
    union all
    {{ gap("'no_events'", say('impact_events_input has given no event yet. Check the job that loads it.')) }}
    from (select count(*) as fact_count from {{ facts }}) as counted
    where fact_count = 0
    {% endif %}

    union all
    {{ gap(
        "'job_silent'",
        say('{name} has emitted nothing since {cast(last_event_at as date)}, so its edges may be out of date.'),
        'asset_id',
    ) }}
    from {{ event_assets }}
    where is_new_asset and resource_type = 'job' and last_event_at < {{ dbt_impact.days_ago_literal(7) }}

    union all
    {{ gap(
        "'job_without_datasets'",
        say('The events of {jobs.name} name no dataset. If it reads or writes one, add the edge.'),
        'jobs.asset_id',
    ) }}
    from {{ event_assets }} as jobs
    left join ({{ dbt_impact.linked_assets() }}) as linked on jobs.asset_id = linked.asset_id
    where jobs.is_new_asset and jobs.resource_type = 'job' and linked.asset_id is null

    union all
    {{ gap(
        "'dataset_not_merged'",
        say('Events name the dataset {datasets.asset_id} without a schema, so it may be {nodes.name}.'
            ~ ' Have the producer give the full name, or set impact_events_namespaces.'),
        'nodes.asset_id',
    ) }}
    from {{ facts }} as facts
    inner join {{ event_assets }} as datasets on facts.dataset_key = datasets.event_key
    inner join {{ dbt_impact.own_ref('stg_impact_nodes') }} as nodes
        on lower({{ dbt_impact.without_quotes('facts.name') }}) = lower(nodes.table_name)
    where datasets.is_new_asset and facts.standing in ('settled', 'adds')
        and {{ dbt_impact.may_be_warehouse('facts.namespace') }}
{%- endmacro %}


{% macro event_gap_types() %}
    {{ return({
        'malformed_event': {
            'scope': 'estate', 'hides': 'lineage',
            'found_by': 'Reading the events',
            'weakens': 'Any answer may miss a job, a dataset or a run',
        },
        'no_events': {
            'scope': 'estate', 'hides': 'lineage',
            'found_by': 'Reading the events',
            'weakens': 'No answer includes a job',
        },
        'job_silent': {
            'found_by': 'Reading the events',
            'weakens': 'Answers that reach the job use its last known edges',
        },
        'job_without_datasets': {
            'found_by': 'Reading the events',
            'weakens': 'No answer can include the job',
        },
        'dataset_not_merged': {
            'hides': 'lineage',
            'found_by': 'Comparing the events with the project',
            'weakens': "Answers that reach the table may miss the dataset's jobs",
        },
    }) }}
{% endmacro %}
