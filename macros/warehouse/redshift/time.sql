{# `current_timestamp` runs only on the leader node, and `sysdate` is in the session's zone. #}
{% macro redshift__utc_clock() %}
    {{ return("(cast(sysdate as timestamptz) at time zone 'UTC')") }}
{% endmacro %}
