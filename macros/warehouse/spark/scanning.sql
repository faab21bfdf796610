{% macro spark__text_quirks() %}
    {{ return(['names_in_strings']) }}
{% endmacro %}


{# In Java's replacements the first group is $1. #}
{% macro spark__replace_matches(text, pattern, replacement) %}
    {% set replacement = modules.re.sub('\\\\\\\\([0-9])', '$\\1', replacement | replace('$', '\\\\$')) %}
    {{ return('regexp_replace(' ~ text ~ ', ' ~ dbt_impact.java_pattern(pattern) ~ ', ' ~ replacement ~ ')') }}
{% endmacro %}


{% macro spark__select_matches(relation, kept, text, pattern, alias) -%}
    select {{ kept }}, explode(regexp_extract_all({{ text }}, {{ dbt_impact.java_pattern(pattern) }}, 0)) as {{ alias }}
    from {{ relation }}
{%- endmacro %}


{# `split` takes a pattern, in which \Q quotes the rest. #}
{% macro spark__select_pieces(relation, kept, text, separator, alias) -%}
    select {{ kept }}, explode(split({{ text }}, '\\Q' || {{ separator }})) as {{ alias }}
    from {{ relation }}
{%- endmacro %}
