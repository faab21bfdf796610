{{ dbt_impact.registry_errors("gap_type in ('duplicate_name', 'unusable_asset_row')") }}
