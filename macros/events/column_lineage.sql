{#
    The columnLineage facets of the outputs in the CTE `datasets`, in our kinds. A column that is
    made from no input has a row without a source. A row is vague if it names no transformation:
    producers that leave those out leave out filters and joins too.
#}
{% macro read_column_lineage(datasets) -%}
    {%- set text, at, items = dbt_impact.json_text, dbt_impact.json_at, dbt_impact.join_json_items -%}
    {%- set item = dbt_impact.joined_json -%}

    with output_columns as (
        select
            emitter_key, run_id, dataset_key,
            {{ dbt_impact.event_column(item('members', 'key')) }} as column_name,
            {{ at(item('members', 'value'), 'inputFields') }} as input_fields,
            upper({{ text(item('members', 'value'), 'transformationType') }}) as older_type
        from {{ datasets }} as datasets
        {{ dbt_impact.join_json_members(at('datasets.facets', 'columnLineage.fields'), 'members') }}
        where side = 'output'

        union all

        select
            emitter_key, run_id, dataset_key,
            '*' as column_name,
            {{ at('datasets.facets', 'columnLineage.dataset') }} as input_fields,
            null as older_type
        from {{ datasets }} as datasets
        where side = 'output' and {{ dbt_impact.json_kind(at('datasets.facets', 'columnLineage.dataset')) }} != 'null'
    ),

    uses as (
        select distinct
            emitter_key, run_id, dataset_key, column_name, older_type,
            {{ dbt_impact.json_kind('input_fields') }} = 'array' and {{ item('sources') }} is null as is_constant,
            {{ dbt_impact.without_credentials(text(item('sources'), 'namespace')) }} as source_namespace,
            {{ dbt_impact.without_credentials(text(item('sources'), 'name'), is_name=true) }} as source_name,
            {{ dbt_impact.event_column(text(item('sources'), 'field')) }} as source_column,
            upper({{ text(item('steps'), 'type') }}) as directness,
            upper({{ text(item('steps'), 'subtype') }}) as subtype,
            coalesce({{ text(item('steps'), 'masking') }}, '') = 'true' as is_masked
        from output_columns
        {{ items('output_columns.input_fields', 'sources') }}
        {{ items(at(item('sources'), 'transformations'), 'steps') }}
    )

    select
        emitter_key, run_id, dataset_key, column_name, source_namespace, source_name, source_column,
        {{ dbt_impact.event_key('dataset', 'source_namespace', 'source_name') }} as source_key,
        case
            when column_name = '*' then 'inspect'
            when directness = 'INDIRECT' and subtype in ('CONDITIONAL', 'WINDOW') then 'transform'
            when directness = 'INDIRECT' then 'inspect'
            when coalesce(subtype, older_type) = 'IDENTITY' and not is_masked then 'copy'
            else 'transform'
        end as kind,
        case subtype when 'FILTER' then 'where' else lower(replace(subtype, '_', ' ')) end as clause,
        not is_constant and (
            source_namespace || source_name || source_column is null
            or (column_name != '*' and coalesce(directness, '') not in ('DIRECT', 'INDIRECT'))
        ) as is_vague
    from uses
    where not (is_constant and column_name = '*')
{%- endmacro %}


{% macro event_column(name) -%}
    lower({{ dbt_impact.without_quotes(name) }})
{%- endmacro %}
