{% macro emitted_assets() -%}
    {{ dbt_impact.no_rows({'asset_id': 'text', 'name': 'text', 'resource_type': 'text', 'asset_type': 'text', 'owner': 'text', 'schedule': 'text', 'description': 'text'}) }}
{%- endmacro %}


{% macro emitted_edges() -%}
    {{ dbt_impact.no_rows({'source_asset_id': 'text', 'source_column': 'text', 'target_asset_id': 'text', 'target_column': 'text', 'kind': 'text', 'derivation': 'text', 'clause': 'text', 'is_pair_only': 'boolean', 'narrows': 'text', 'last_seen_at': 'timestamp'}) }}
{%- endmacro %}


{% macro emitted_coverage() -%}
    {{ dbt_impact.no_rows({'measure': 'text', 'region': 'text', 'is_covered': 'boolean'}) }}
{%- endmacro %}
