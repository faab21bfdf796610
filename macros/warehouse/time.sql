{# For a view: the time in UTC at which it is read, or `impact_as_of`. #}
{% macro reading_time() %}
    {{ return(dbt_impact.now_literal() if dbt_impact.is_set('impact_as_of') else dbt_impact.engine_sql('utc_clock')) }}
{% endmacro %}


{# Whether a type has a zone. Where the package's own type for times has another name, a plain `timestamp` has one. #}
{% macro is_instant(data_type) %}
    {{ return(
        modules.re.search('(?i)^timestamp.*(with time zone|(?<!n)tz)', data_type) is not none
        or data_type | lower == 'timestamp'
        and dbt_impact.sql_type('timestamp') | lower in ('datetime', 'timestamp_ntz')
    ) }}
{% endmacro %}


{# A column of a log, an alert or an event as a time in UTC, or null where it holds none. No zone means UTC. #}
{% macro log_time(expression, data_type='text') %}
    {% if dbt_impact.is_instant(data_type) %}
        {{ return(
            dbt_impact.engine_sql('zoned_log_time', expression=expression)
            or dbt_impact.as_type('(' ~ expression ~ ") at time zone 'UTC'", 'timestamp')
        ) }}
    {% elif data_type.lower().startswith(('timestamp', 'date')) %}
        {{ return(dbt_impact.as_type(expression, 'timestamp')) }}
    {% endif %}
    {% set text = 'upper(' ~ dbt_impact.trimmed_text(expression) ~ ')' %}
    {{ return(dbt_impact.engine_sql('typed_log_time', text=text) or dbt_impact._time_in_text(text)) }}
{% endmacro %}


{#
    The pattern knows the calendar, because not every engine has a cast that survives 30 February.
    The text is then put in the one form that they all read.
#}
{% macro _time_in_text(text) %}
    {% set day = '([12][0-9]{3}[-/]((0?[1-9]|1[0-2])[-/](0?[1-9]|1[0-9]|2[0-8])'
        ~ '|(0?[13-9]|1[0-2])[-/](29|30)|(0?[13578]|1[02])[-/]31)'
        ~ '|20([02468][048]|[13579][26])[-/]0?2[-/]29)' %}
    {% set clock = '[T ]([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?' %}
    {% set zone = ' ?(Z|UTC|[-+](0[0-9]|1[0-4])(:?[0-5][0-9])?)' %}
    {% set part, as_type = dbt_impact.regex_group, dbt_impact.as_type %}
    {% set local %}
        case when {{ dbt_impact.regex_finds(text, '^' ~ day ~ '(' ~ clock ~ '(' ~ zone ~ ')?)?$') }} then
            replace({{ part(text, '^([-/0-9]+)') }}, '/', '-') || ' '
            || coalesce({{ part(text, '^[-/0-9]+[T ]([0-9]+:[0-9]+)') }}, '00:00')
            || coalesce({{ part(text, '^[^:]+:[0-9]+(:[.0-9]{2,9})') }}, ':00')
        end
    {% endset %}
    {% set minutes_to_utc -%}
        (case when {{ dbt_impact.regex_finds(text, ':[.0-9]+ ?-') }} then 1 else -1 end * (
            60 * coalesce({{ as_type(part(text, ':[.0-9]+ ?[-+]([0-9]{2})'), 'integer') }}, 0)
            + coalesce({{ as_type(part(text, ':[.0-9]+ ?[-+][0-9]{2}:?([0-9]{2})$'), 'integer') }}, 0)
        ))
    {%- endset %}
    {{ return(
        dbt_impact.engine_sql('add_minutes', moment=as_type(local, 'timestamp'), minutes=minutes_to_utc)
        or as_type(dbt.dateadd('minute', minutes_to_utc, as_type(local, 'timestamp')), 'timestamp')
    ) }}
{% endmacro %}
