{# What a person can say about an asset, in the assets input or in `meta`. #}
{% macro asset_fields() %}
    {{ return({
        'asset_type': 'text',
        'owner': 'text',
        'owner_email': 'text',
        'audience': 'text',
        'on_incident': 'text',
        'tier': 'text',
        'schedule': 'text',
        'reads_as': 'text',
        'notify': 'text',
        'url': 'text',
        'description': 'text',
        'registered_on': 'date',
        'view_count': 'text',
        'last_viewed_on': 'date',
        'steward': 'text',
        'certified_on': 'date',
        'announced_on': 'date',
        'announced_to': 'text',
        'approved_by': 'text',
        'tombstoned_on': 'date',
        'drop_after': 'date',
        'recovery': 'text',
        'recovery_expires': 'date',
    }) }}
{% endmacro %}
