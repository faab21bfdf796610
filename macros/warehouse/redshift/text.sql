{# A boolean has no cast to text, and that of a SUPER object or array is null. #}
{% macro redshift__castable_cell(name, data_type) %}
    {% if data_type == 'boolean' %}
        {{ return('case when ' ~ name ~ " then 'true' when not " ~ name ~ " then 'false' end") }}
    {% endif %}
    {{ return(dbt_impact.super_text(name) if data_type == 'super' else name) }}
{% endmacro %}


{% macro redshift__trim_characters(text, characters) %}
    {{ return('btrim(' ~ text ~ ', ' ~ characters ~ ')') }}
{% endmacro %}


{% macro redshift__digest(text) %}
    {{ return('md5(' ~ text ~ ')') }}
{% endmacro %}


{% macro redshift__joined(expression, separator, order_by) %}
    {{ return('listagg(' ~ expression ~ ', ' ~ separator ~ ') within group (order by ' ~ order_by ~ ')') }}
{% endmacro %}


{# Patterns are literals, read as PCRE by the flag `p`. `(?-m)` ties ^ and $ to the ends of the whole text. #}
{% macro redshift__regex_finds(text, pattern) %}
    {{ return('(regexp_instr(' ~ text ~ ", '(?-m)" ~ pattern[1:] ~ ", 1, 1, 0, 'p') > 0)") }}
{% endmacro %}


{% macro redshift__regex_group(text, pattern) %}
    {{ return('nullif(regexp_substr(' ~ text ~ ", '(?-m)" ~ pattern[1:] ~ ", 1, 1, 'pe'), '')") }}
{% endmacro %}
