-- The seed that `dbt-impact parse` writes: edges, the status of each model, and known columns.

with parsed as (
    {{ dbt_impact.read_input(
        'impact_parsed_input',
        columns={
            'source_asset_id': 'text',
            'source_column': 'text',
            'target_asset_id': 'text',
            'target_column': 'text',
            'kind': 'text',
            'clause': 'text',
            'status': 'text',
            'fingerprint': 'text',
            'detail': 'text',
        },
        required=['source_asset_id', 'source_column', 'target_asset_id', 'target_column', 'kind'],
    ) }}
),

unquoted as (
    select
        source_asset_id,
        -- The parser quotes the names that dbt's seed loader would change, such as null and 007.
        {% for side in ['source_column', 'target_column'] -%}
            case
                when {{ side }} like '"%"' then substring({{ side }}, 2, length({{ side }}) - 2)
                else coalesce({{ side }}, '*')
            end as {{ side }},
        {% endfor -%}
        target_asset_id,
        lower(kind) as kind,
        clause,
        lower(status) as status,
        fingerprint,
        detail
    from parsed
),

spellings as (
    select
        source_asset_id as asset_id,
        source_column as column_name
    from unquoted
    union distinct
    select
        target_asset_id as asset_id,
        target_column as column_name
    from unquoted
),

-- Python and each engine lower-case some letters differently, so those are folded here, as the
-- warehouse's own names are. Columns of one asset that only case tells apart keep their case.
case_twins as (
    select
        asset_id,
        lower(column_name) as folded_name
    from spellings
    group by asset_id, lower(column_name)
    having count(*) > 1
)

select
    unquoted.source_asset_id,
    {% for side in ['source', 'target'] -%}
        case
            when {{ side }}_twins.asset_id is null then lower(unquoted.{{ side }}_column)
            else unquoted.{{ side }}_column
        end as {{ side }}_column,
    {% endfor -%}
    unquoted.target_asset_id,
    unquoted.kind,
    unquoted.clause,
    unquoted.status,
    -- A digest of format v1 that still holds stands for today's.
    coalesce(v1_nodes.parse_fingerprint, unquoted.fingerprint) as fingerprint,
    cast({{ dbt_impact.regex_group('unquoted.clause', '^([0-9]+) edges?$') }} as integer)
        as edge_count,
    unquoted.detail
from unquoted
left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as v1_nodes
    on
        unquoted.target_asset_id = v1_nodes.asset_id
        and unquoted.fingerprint in (
            substring(v1_nodes.v1_fingerprints, 1, 32), substring(v1_nodes.v1_fingerprints, 34, 32)
        )
left join case_twins as source_twins
    on
        unquoted.source_asset_id = source_twins.asset_id
        and lower(unquoted.source_column) = source_twins.folded_name
left join case_twins as target_twins
    on
        unquoted.target_asset_id = target_twins.asset_id
        and lower(unquoted.target_column) = target_twins.folded_name
