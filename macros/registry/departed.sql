{# What each refresh takes over from the one before, for a column and for an edge. #}
{% macro remembered_column_fields() %}
    {{ return({
        'asset_id': 'text',
        'column_name': 'text',
        'data_type': 'text',
        'column_state': 'text',
        'first_seen_at': 'timestamp',
        'last_seen_at': 'timestamp',
        'is_parsed': 'boolean',
        'was_parsed': 'boolean',
        'is_leaving': 'boolean',
    }) }}
{% endmacro %}


{% macro remembered_edge_fields() %}
    {{ return({
        'source_asset_id': 'text',
        'source_column': 'text',
        'target_asset_id': 'text',
        'target_column': 'text',
        'kind': 'text',
        'derivation': 'text',
        'clause': 'text',
        'narrowed_by': 'text',
        'last_seen_at': 'timestamp',
        'is_doubt': 'boolean',
        'is_link': 'boolean',
        'is_remembered': 'boolean',
        'is_source_dropped': 'boolean',
        'is_target_dropped': 'boolean',
    }) }}
{% endmacro %}
