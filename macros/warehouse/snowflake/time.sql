{# `sysdate` is in UTC whatever the session's zone, which is America/Los_Angeles unless set. #}
{% macro snowflake__utc_clock() %}
    {{ return('sysdate()') }}
{% endmacro %}


{% macro snowflake__zoned_log_time(expression) %}
    {{ return("cast(convert_timezone('UTC', " ~ expression ~ ') as timestamp_ntz)') }}
{% endmacro %}
