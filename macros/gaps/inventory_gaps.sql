{% macro inventory_gap_types() %}
    {{ return({
        'unlogged_paths': {
            'scope': 'estate', 'hides': 'readers',
            'found_by': 'Checking the vars',
            'weakens': 'Any answer may miss a reader of a copy of the data',
        },
    }) }}
{% endmacro %}
