{% macro adapter_gap_types() %}
    {{ return({
        'untested_adapter': {
            'scope': 'estate',
            'found_by': 'Checking the adapter',
            'weakens': 'Every answer rests on SQL that was not tested on this warehouse',
        },
    }) }}
{% endmacro %}
