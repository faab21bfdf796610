-- What each view and function in the warehouse reads, by its definition. No text is kept.

with known_tables as (
    {{ dbt_impact.sought_tables() }}
),

known_columns as (
    {{ dbt_impact.sought_columns() }}
),

{{ dbt_impact.view_reads(
    dbt_impact.project_and_input_assets(), 'known_tables', 'known_columns', dbt_impact.project_schemas()
) }}

select
    view_id,
    view_type,
    database_name,
    schema_name,
    table_name,
    is_managed,
    is_hidden,
    base_id,
    column_name
from view_reads
