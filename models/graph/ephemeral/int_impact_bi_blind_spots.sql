-- Each imported report that reads something which the import could not name, and why.
-- It is settled by a `complete` list of what the report, or the dataset at fault, reads.
{{ config(enabled=dbt_impact.is_set('impact_bi_input')) }}

select
    bi.asset_id,
    bi.detail
from {{ dbt_impact.own_ref('stg_impact_bi') }} as bi
left join {{ dbt_impact.own_ref('int_impact_written_edges') }} as written
    on coalesce(bi.source, bi.asset_id) = written.target_asset_id and written.is_complete
where bi.record = 'blind' and written.target_asset_id is null
