{{ dbt_impact.registry_errors(['duplicate_name', 'unusable_asset_row']) }}
