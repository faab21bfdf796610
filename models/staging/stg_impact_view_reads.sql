select view_id, view_type, database_name, schema_name, table_name, is_managed, base_id, column_name
from {{ dbt_impact.own_ref('stg_impact_views') }}
where view_type != 'dropped'
