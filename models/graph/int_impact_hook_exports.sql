-- Each asset that the project's hooks export.
{% set parsed = dbt_impact.own_ref('impact_parse_lines') %}

-- A procedure that a hook calls counts too, as it may write anywhere. Its detail is
-- database.schema.name, with * for a part that the call leaves out.
with hook_calls as (
    select
        clause as hooks,
        {{ dbt_impact.regex_group('lower(detail)', '^[^.]*[.]([^.]*)') }} as schema_name,
        {{ dbt_impact.regex_group('lower(detail)', '^[^.]*[.][^.]*[.](.*)') }} as routine_name
    from {{ parsed }}
    where status = 'unknown_export'
)

select
    target_asset_id as asset_id,
    detail as hooks
from {{ parsed }}
where status = 'export'

union distinct

select
    routines.view_id as asset_id,
    hook_calls.hooks
from hook_calls
inner join {{ dbt_impact.own_ref('impact_view_bases') }} as routines
    on hook_calls.routine_name = routines.table_name
where
    routines.is_direct
    and not routines.is_managed
    and hook_calls.schema_name in ('*', routines.schema_name)
