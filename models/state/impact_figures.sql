select * from {{ dbt_impact.own_ref('impact_daily_counts') }}
where problem is null
