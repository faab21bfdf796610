{% macro bigquery__utc_clock() %}
    {{ return("current_datetime('UTC')") }}
{% endmacro %}


{% macro bigquery__zoned_log_time(expression) %}
    {{ return('datetime(' ~ expression ~ ", 'UTC')") }}
{% endmacro %}
