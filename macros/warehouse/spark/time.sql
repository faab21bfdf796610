{% macro spark__utc_clock() %}
    {{ return(dbt_impact.spark__zoned_log_time('current_timestamp()')) }}
{% endmacro %}


{# Counted from the epoch, since the session's clock may show one hour twice. #}
{% macro spark__zoned_log_time(expression) -%}
    (timestamp_ntz '1970-01-01 00:00:00' + interval '0.000001' second * unix_micros({{ expression }}))
{%- endmacro %}


{# dbt's `dateadd` goes through the session's zone here, and drops fractions of a second. #}
{% macro spark__add_minutes(moment, minutes) %}
    {{ return('timestampadd(minute, ' ~ minutes ~ ', ' ~ moment ~ ')') }}
{% endmacro %}
