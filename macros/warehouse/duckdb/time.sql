{# `at time zone` would need the ICU extension. #}
{% macro duckdb__utc_clock() %}
    {{ return('make_timestamp(epoch_us(current_timestamp))') }}
{% endmacro %}


{% macro duckdb__zoned_log_time(expression) %}
    {{ return('make_timestamp(epoch_us(' ~ expression ~ '))') }}
{% endmacro %}


{# A log can hold millions of times, and `try_cast` is far quicker than taking them apart. It would ignore a zone's name. #}
{% macro duckdb__typed_log_time(text) -%}
    case
        when not regexp_matches({{ text }}, '^[12][0-9]{3}[-/][-+/0-9T :.]*(Z|UTC)?$') then null
        when regexp_matches({{ text }}, ':.*(Z|UTC|[-+][0-9:]+)$')
            then timezone('UTC', try_cast(regexp_replace({{ text }}, ' ([-+Z])', '\1') as timestamptz))
        else try_cast({{ text }} as timestamp)
    end
{%- endmacro %}
