{#
    SQL that reads ISO 8601 text as a time in UTC, or null. No offset means UTC. The pattern knows
    the calendar, because not every engine has a cast that survives 30 February.
#}
{% macro iso_timestamp(text) %}
    {% set day = '(?:[12][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)'
        ~ '|(?:0[13578]|1[02])-31)|20(?:[02468][048]|[13579][26])-02-29)' %}
    {% set clock = '[T ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]+)?)?' %}
    {% set zone = ' ?(?:Z|UTC|[+-][01][0-9](?::?[0-5][0-9])?)?' %}
    {% set text = 'upper(' ~ text ~ ')' %}

    {% set local = dbt_impact.regex_group(text, '^(' ~ day ~ '(?:' ~ clock ~ ')?)' ~ zone ~ '$') %}
    {% set hours = dbt_impact.regex_group(text, ':[0-9.]+ ?[+-]([0-9]{2})') %}
    {% set minutes = dbt_impact.regex_group(text, ':[0-9.]+ ?[+-][0-9]{2}:?([0-9]{2})$') %}
    {% set offset %}
        case when {{ dbt_impact.regex_finds(text, ':[0-9.]+ ?-') }} then 1 else -1 end * (
            60 * coalesce({{ dbt_impact.as_type(hours, 'integer') }}, 0)
            + coalesce({{ dbt_impact.as_type(minutes, 'integer') }}, 0)
        )
    {% endset %}
    {{ return(dbt_impact.as_type(
        dbt.dateadd('minute', '(' ~ offset | trim ~ ')', dbt_impact.as_type(local, 'timestamp')) | trim,
        'timestamp'
    )) }}
{% endmacro %}
