{# The facts in the events of impact_events_input, except those whose hash the CTE `known` holds. #}
{% macro read_events(known) -%}
    {%- set text, at, kind = dbt_impact.json_text, dbt_impact.json_at, dbt_impact.json_kind -%}
    {%- set item = dbt_impact.joined_json -%}
    {%- set items, fact, key = dbt_impact.join_json_items, dbt_impact.select_event_fact, dbt_impact.event_key -%}
    {%- set clean = dbt_impact.without_credentials -%}
    {%- set latest = [dbt_impact.as_of(), dbt_impact.to_utc(run_started_at)] | max + modules.datetime.timedelta(days=1) -%}

    with hashed as (
        select event, {{ dbt_impact.md5_hex('event') }} as event_hash
        from ({{ dbt_impact.read_input('impact_events_input', {'event': 'text'}, required=['event']) }}) as events_input
    ),

    documents as (
        select event_hash, count(*) as copies, {{ dbt_impact.try_json('min(event)') }} as document
        from hashed
        where not exists (select 1 from {{ known }} as known where known.event_hash = hashed.event_hash)
        group by event_hash
    ),

    parts as (
        select
            event_hash,
            copies,
            {{ kind('documents.document') }} = 'object' as is_object,
            {{ text('documents.document', 'eventTime') }} as event_time,
            upper({{ text('documents.document', 'eventType') }}) as event_type,
            {{ text('documents.document', 'producer') }} as producer,
            {%- for part in ['run', 'job', 'dataset', 'inputs', 'outputs'] %}
            {{ at('documents.document', part) }} as {{ part }}{{ ',' if not loop.last }}
            {%- endfor %}
        from documents
    ),

    listed_datasets as (
        {%- for side in ['input', 'output'] %}
        select parts.event_hash, '{{ side }}' as side, {{ item('listed') }} as dataset
        from parts
        {{ items('parts.' ~ side ~ 's', 'listed') }}
        where {{ item('listed') }} is not null
        union all
        {%- endfor %}
        select event_hash, 'output' as side, dataset
        from parts
        where {{ kind('parts.job') }} = 'null' and {{ kind('dataset') }} != 'null'
    ),

    named_datasets as (
        select
            event_hash,
            side,
            {{ clean(text('listed_datasets.dataset', 'namespace')) }} as namespace,
            {{ clean(text('listed_datasets.dataset', 'name'), is_name=true) }} as name,
            {{ at('listed_datasets.dataset', 'facets') }} as facets
        from listed_datasets
    ),

    headers as (
        select
            event_hash,
            copies,
            is_object,
            {{ dbt_impact.log_time('event_time') }} as event_at,
            case
                when {{ kind('parts.job') }} = 'null' then 'DATASET'
                when {{ kind('parts.run') }} = 'null' and event_type is null then 'JOB'
                else coalesce(event_type, 'OTHER')
            end as event_type,
            {%- for part in ['namespace', 'name'] %}
            {{ clean(
                'coalesce(' ~ text('parts.job', part) ~ ', ' ~ text('parts.dataset', part) ~ ')', is_name=part == 'name'
            ) }} as {{ part }},
            {%- endfor %}
            {{ text('parts.run', 'runId') }} as run_id,
            {{ text('parts.run', 'facets.parent.run.runId') }} as parent_run_id,
            lower({{ text('parts.job', 'facets.jobType.jobType') }}) as job_type,
            coalesce(
                lower({{ text('parts.job', 'facets.jobType.integration') }}) = 'dbt'
                or producer like '%/integration/dbt%'
                or {{ text('parts.run', 'facets.airflow.task.operator_class') }} like '%Dbt%',
                false
            ) as is_from_dbt,
            {{ kind(at('parts.run', 'facets.extractionError')) }} != 'null' as has_extraction_error,
            {{ at('parts.job', 'facets') }} as facets,
            {{ kind('parts.inputs') }} in ('array', 'null') and {{ kind('parts.outputs') }} in ('array', 'null') as has_lists
        from parts
    ),

    judged as (
        select
            headers.*,
            case
                when not is_object then 'not one JSON object'
                when namespace is null or name is null then 'no job or dataset with a namespace and a name'
                when event_at is null then 'no eventTime in ISO 8601'
                {# It would stay the job's latest run, and hide the real ones. #}
                when event_at > {{ dbt_impact.timestamp_literal(latest) }} then 'an eventTime in the future'
                when run_id is null and event_type not in ('JOB', 'DATASET') then 'no runId'
                when not has_lists then 'inputs or outputs that are not a list'
                when event_hash in (select event_hash from named_datasets where namespace is null or name is null)
                    then 'a dataset without a namespace or a name'
            end as problem
        from headers
    ),

    events as (
        select
            case
                when event_type = 'DATASET' then {{ key('dataset', 'namespace', 'name') }}
                else {{ key('job', 'namespace', 'name') }}
            end as emitter_key,
            coalesce(run_id, event_hash) as run_id,
            parent_run_id, event_hash, event_type, event_at, job_type, is_from_dbt, has_extraction_error,
            namespace, name, facets
        from judged
        where problem is null
    ),

    datasets as (
        select
            events.emitter_key,
            events.run_id,
            named.side,
            named.namespace,
            named.name,
            {{ key('dataset', 'named.namespace', 'named.name') }} as dataset_key,
            named.facets
        from events
        inner join named_datasets as named on events.event_hash = named.event_hash
    ),

    lineage as (
        {{ dbt_impact.read_column_lineage('datasets') }}
    ),

    table_links as (
        select
            dataset_key,
            {{ clean(text(item('links'), 'namespace')) }} as source_namespace,
            {{ clean(text(item('links'), 'name'), is_name=true) }} as source_name
        from datasets
        {{ items(at('datasets.facets', 'symlinks.identifiers'), 'links') }}
        where upper({{ text(item('links'), 'type') }}) = 'TABLE'
    )

    {%- set said = {} %}
    {%- for source in ['events', 'datasets'] %}
        {%- do said.update({source: {
            'owner': text(item('owners'), 'name'),
            'description': 'substring(' ~ clean(text(source ~ '.facets', 'documentation.description')) ~ ', 1, 2000)',
        }}) %}
    {%- endfor %}
    {%- set of_dataset = ['emitter_key', 'run_id', 'dataset_key'] %}

    {{ fact("'event'", [
        'emitter_key', 'run_id', 'parent_run_id', 'event_hash', 'event_type', 'event_at', 'job_type',
        'is_from_dbt', 'has_extraction_error', 'namespace', 'name',
    ], said['events']) }}
    from events
    {{ items(at('events.facets', 'ownership.owners'), 'owners') }}

    union all
    {{ fact('side', of_dataset + ['namespace', 'name'], said['datasets']) }}
    from datasets
    {{ items(at('datasets.facets', 'ownership.owners'), 'owners') }}

    union all
    {{ fact(
        "case when side = 'output' then 'field' else 'input_field' end",
        of_dataset,
        {'column_name': dbt_impact.event_column(text(item('fields'), 'name'))},
    ) }}
    from datasets
    {{ items(at('datasets.facets', 'schema.fields'), 'fields') }}
    where {{ item('fields') }} is not null

    union all
    {{ fact("'lineage'", of_dataset + [
        'column_name', 'source_namespace', 'source_name', 'source_key', 'source_column', 'kind', 'clause', 'is_vague',
    ]) }}
    from lineage

    union all
    {{ fact("'alias'", ['dataset_key', 'source_namespace', 'source_name'], {
        'source_key': key('dataset', 'source_namespace', 'source_name'),
    }) }}
    from table_links
    where source_namespace || source_name is not null

    union all
    {{ fact("'malformed'", ['problem'], {'events': 'sum(copies)'}) }}
    from judged
    where problem is not null
    group by problem
{%- endmacro %}


{% macro prepare_events() %}
    {% do dbt_impact.remove_stored_credentials() %}
    {{ return(dbt_impact.prepare_json() if dbt_impact.get_var('impact_events_input') is not none else '') }}
{% endmacro %}
