{% macro postgres__regex_finds(text, pattern) %}
    {{ return('(' ~ text ~ ' ~ ' ~ pattern ~ ')') }}
{% endmacro %}


{% macro postgres__regex_group(text, pattern) %}
    {{ return('nullif(substring(' ~ text ~ ' from ' ~ pattern ~ "), '')") }}
{% endmacro %}


{% macro postgres__joined(expression, separator, order_by) %}
    {{ return('string_agg(' ~ expression ~ ', ' ~ separator ~ ' order by ' ~ order_by ~ ')') }}
{% endmacro %}
