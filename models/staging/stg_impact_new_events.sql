-- The events of impact_events_input that no refresh has stored yet, taken apart. JSON is slow to
-- read, so it is read once, here, and each state table then takes the rows of its own `part`.
{{ config(
    enabled=dbt_impact.is_set('impact_events_input'),
    pre_hook=['{{ dbt_impact.remove_stored_credentials() }}', '{{ dbt_impact.prepare_json() }}']
) }}

{% set text, at, kind = dbt_impact.json_text, dbt_impact.json_at, dbt_impact.json_kind %}
{% set join_items, item = dbt_impact.join_json_items, dbt_impact.joined_json %}
{% set clean, unquoted = dbt_impact.without_credentials, dbt_impact.without_quotes %}
{% set key = dbt_impact.event_key %}
{% set now = [dbt_impact.as_of(), dbt_impact.to_utc(run_started_at)] | max %}
{% set tomorrow = now + modules.datetime.timedelta(days=1) %}

with events_input as (
    {{ dbt_impact.read_input('impact_events_input', {'event': 'text'}, required=['event']) }}
),

hashed as (
    select
        event,
        {{ dbt_impact.md5_hex('event') }} as event_hash
    from events_input
),

documents as (
    select
        event_hash,
        count(*) as copies,
        {{ dbt_impact.try_json('min(event)') }} as document
    from hashed
    where
        not exists (
            select 1 from {{ dbt_impact.event_table('impact_events', stored=true) }} as known
            where known.event_hash = hashed.event_hash
        )
    group by event_hash
),

parts as (
    select
        documents.event_hash,
        documents.copies,
        {{ kind('documents.document') }} = 'object' as is_object,
        {{ text('documents.document', 'eventTime') }} as event_time,
        upper({{ text('documents.document', 'eventType') }}) as event_type,
        {{ text('documents.document', 'producer') }} as producer,
        {{ at('documents.document', 'run') }} as run,
        {{ at('documents.document', 'job') }} as job,
        {{ at('documents.document', 'dataset') }} as dataset,
        {{ at('documents.document', 'inputs') }} as inputs,
        {{ at('documents.document', 'outputs') }} as outputs
    from documents
),

listed_datasets as (
    {% for side in ['input', 'output'] %}
        select
            parts.event_hash,
            '{{ side }}' as side,
            {{ item('listed') }} as dataset
        from parts {{ join_items('parts.' ~ side ~ 's', 'listed') }}
        where {{ item('listed') }} is not null
        union all
    {% endfor %}
    -- A dataset event is about one dataset, which counts as its output.
    select
        event_hash,
        'output' as side,
        dataset
    from parts
    where {{ kind('parts.job') }} = 'null' and {{ kind('dataset') }} != 'null'
),

named_datasets as (
    select
        listed_datasets.event_hash,
        listed_datasets.side,
        {{ clean(text('listed_datasets.dataset', 'namespace')) }} as namespace,
        {{ clean(text('listed_datasets.dataset', 'name'), is_name=true) }} as name,
        {{ at('listed_datasets.dataset', 'facets') }} as facets
    from listed_datasets
),

headers as (
    select
        parts.event_hash,
        parts.copies,
        parts.is_object,
        {{ dbt_impact.log_time('event_time') }} as event_at,
        case
            when {{ kind('parts.job') }} = 'null' then 'DATASET'
            when {{ kind('parts.run') }} = 'null' and parts.event_type is null then 'JOB'
            else coalesce(parts.event_type, 'OTHER')
        end as event_type,
        {% for field in ['namespace', 'name'] %}
            {{ clean(
                'coalesce(' ~ text('parts.job', field) ~ ', ' ~ text('parts.dataset', field) ~ ')',
                is_name=field == 'name'
            ) }} as {{ field }},
        {% endfor %}
        {{ text('parts.run', 'runId') }} as run_id,
        {{ text('parts.run', 'facets.parent.run.runId') }} as parent_run_id,
        lower({{ text('parts.job', 'facets.jobType.jobType') }}) as job_type,
        coalesce(
            lower({{ text('parts.job', 'facets.jobType.integration') }}) = 'dbt'
            or parts.producer like '%/integration/dbt%'
            or {{ text('parts.run', 'facets.airflow.task.operator_class') }} like '%Dbt%',
            false
        ) as is_from_dbt,
        {{ kind(at('parts.run', 'facets.extractionError')) }} != 'null' as has_extraction_error,
        {{ at('parts.job', 'facets') }} as facets,
        {{ kind('parts.inputs') }} in ('array', 'null')
        and {{ kind('parts.outputs') }} in ('array', 'null') as has_lists
    from parts
),

checked as (
    select
        *,
        case
            when not is_object then 'not one JSON object'
            when namespace is null or name is null
                then 'no job or dataset with a namespace and a name'
            when event_at is null then 'no eventTime in ISO 8601'
            -- It would stay the job's latest run, and hide the real ones.
            when event_at > {{ dbt_impact.timestamp_literal(tomorrow) }}
                then 'an eventTime in the future'
            when run_id is null and event_type not in ('JOB', 'DATASET') then 'no runId'
            when not has_lists then 'inputs or outputs that are not a list'
            when
                event_hash in (
                    select named_datasets.event_hash from named_datasets
                    where named_datasets.namespace is null or named_datasets.name is null
                )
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
        -- A job event or a dataset event is a run of its own.
        coalesce(run_id, event_hash) as run_id,
        parent_run_id,
        event_hash,
        event_type,
        event_at,
        job_type,
        is_from_dbt,
        has_extraction_error,
        namespace,
        name,
        facets
    from checked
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

{% for table in ['events', 'datasets'] %}
    described_{{ table }} as (
        select
            {{ table }}.*,
            {{ text(item('owners'), 'name') }} as owner,
            substring({{ clean(text(table ~ '.facets', 'documentation.description')) }}, 1, 2000)
                as description
        from {{ table }} {{ join_items(at(table ~ '.facets', 'ownership.owners'), 'owners') }}
    ),
{% endfor %}

schema_fields as (
    select
        emitter_key,
        run_id,
        side,
        dataset_key,
        lower({{ unquoted(text(item('fields'), 'name')) }}) as column_name
    from datasets {{ join_items(at('datasets.facets', 'schema.fields'), 'fields') }}
    where {{ item('fields') }} is not null
),

-- The columnLineage facet: each column of an output, and `*` for what decides its rows.
output_columns as (
    select
        datasets.emitter_key,
        datasets.run_id,
        datasets.dataset_key,
        lower({{ unquoted(item('members', 'key')) }}) as column_name,
        {{ at(item('members', 'value'), 'inputFields') }} as input_fields,
        upper({{ text(item('members', 'value'), 'transformationType') }}) as older_type
    from datasets
    {{ dbt_impact.join_json_members(at('datasets.facets', 'columnLineage.fields'), 'members') }}
    where datasets.side = 'output'

    union all

    select
        emitter_key,
        run_id,
        dataset_key,
        '*' as column_name,
        {{ at('datasets.facets', 'columnLineage.dataset') }} as input_fields,
        null as older_type
    from datasets
    where side = 'output' and {{ kind(at('datasets.facets', 'columnLineage.dataset')) }} != 'null'
),

column_uses as (
    select distinct
        emitter_key,
        run_id,
        dataset_key,
        column_name,
        older_type,
        {{ kind('input_fields') }} = 'array' and {{ item('sources') }} is null as is_constant,
        {{ clean(text(item('sources'), 'namespace')) }} as source_namespace,
        {{ clean(text(item('sources'), 'name'), is_name=true) }} as source_name,
        lower({{ unquoted(text(item('sources'), 'field')) }}) as source_column,
        upper({{ text(item('steps'), 'type') }}) as directness,
        upper({{ text(item('steps'), 'subtype') }}) as subtype,
        coalesce({{ text(item('steps'), 'masking') }}, '') = 'true' as is_masked
    from output_columns {{ join_items('output_columns.input_fields', 'sources') }}
    {{ join_items(at(item('sources'), 'transformations'), 'steps') }}
),

-- A column that is made from no input has a row without a source.
lineage as (
    select
        *,
        {{ key('dataset', 'source_namespace', 'source_name') }} as source_key,
        case
            when column_name = '*' then 'inspect'
            when directness = 'INDIRECT' and subtype in ('CONDITIONAL', 'WINDOW') then 'transform'
            when directness = 'INDIRECT' then 'inspect'
            when coalesce(subtype, older_type) = 'IDENTITY' and not is_masked then 'copy'
            else 'transform'
        end as kind,
        case subtype when 'FILTER' then 'where' else lower(replace(subtype, '_', ' ')) end
            as clause,
        -- Producers that name no transformation leave out the columns of filters and joins too.
        not is_constant and (
            source_namespace || source_name || source_column is null
            or (column_name != '*' and coalesce(directness, '') not in ('DIRECT', 'INDIRECT'))
        ) as is_vague
    from column_uses
    where not (is_constant and column_name = '*')
),

table_links as (
    select
        dataset_key,
        {{ clean(text(item('links'), 'namespace')) }} as source_namespace,
        {{ clean(text(item('links'), 'name'), is_name=true) }} as source_name
    from datasets {{ join_items(at('datasets.facets', 'symlinks.identifiers'), 'links') }}
    where upper({{ text(item('links'), 'type') }}) = 'TABLE'
),

aliases as (
    select
        *,
        {{ key('dataset', 'source_namespace', 'source_name') }} as source_key
    from table_links
    where source_namespace || source_name is not null
),

problems as (
    select
        problem,
        sum(copies) as events
    from checked
    where problem is not null
    group by problem
)

{% set run = ['emitter_key', 'run_id'] %}
{% set about = ['namespace', 'name', 'owner', 'description'] %}
{% set source = ['dataset_key', 'source_key', 'source_namespace', 'source_name'] %}
{# Each part, the CTE that has its rows, and the columns that it fills. The others are null. #}
{% set outputs = [
    ('event', 'described_events', run + about + [
        'parent_run_id', 'event_hash', 'event_type', 'event_at', 'job_type', 'is_from_dbt',
        'has_extraction_error',
    ]),
    ('dataset', 'described_datasets', run + about + ['side', 'dataset_key']),
    ('field', 'schema_fields', run + ['side', 'dataset_key', 'column_name']),
    ('lineage', 'lineage', run + source + ['column_name', 'source_column', 'kind', 'clause', 'is_vague']),
    ('alias', 'aliases', source),
    ('malformed', 'problems', ['problem', 'events']),
] %}
{% set text_type = dbt_impact.sql_type('text') %}
{% set other_types = {
    'event_at': dbt_impact.sql_type('timestamp'), 'events': dbt_impact.sql_type('bigint'),
    'is_from_dbt': 'boolean', 'has_extraction_error': 'boolean', 'is_vague': 'boolean',
} %}

{% for part, cte, filled in outputs %}
    {{ 'union distinct' if not loop.first }}
    select
        {% for name in outputs | map('last') | sum(start=[]) | unique %}
            cast({{ name if name in filled else 'null' }} as {{ other_types.get(name, text_type) }})
                as {{ name }},
        {% endfor %}
        cast('{{ part }}' as {{ text_type }}) as part
    from {{ cte }}
{% endfor %}
