{#
    Snowflake's patterns are POSIX, where every group captures. Takes a pattern as a literal, and
    returns the `literal` without `?:`, and the number that its first capturing `group` then has.
#}
{% macro posix_pattern(literal) %}
    {% set escape = '\\\\\\\\(?:\\\\\\\\|.)' %}
    {% set token = '(' ~ escape ~ '|\\[\\^?\\]?(?:' ~ escape ~ '|[^\\]])*\\])|(\\()(\\?:)?' %}
    {% set marks = modules.re.findall(token, literal) | selectattr(1) | map(attribute=2) | list %}
    {{ return({
        'literal': modules.re.sub(token, '\\1\\2', literal),
        'group': marks.index('') + 1 if '' in marks else none,
    }) }}
{% endmacro %}


{# `regexp_like` has to match the whole text. #}
{% macro snowflake__regex_finds(text, pattern) %}
    {% set pattern = dbt_impact.posix_pattern(pattern)['literal'][1:-1] %}
    {{ return('regexp_like(' ~ text ~ ", '.*(" ~ pattern ~ ").*', 's')") }}
{% endmacro %}


{% macro snowflake__regex_group(text, pattern) %}
    {% set posix = dbt_impact.posix_pattern(pattern) %}
    {{ return('nullif(regexp_substr(' ~ text ~ ', ' ~ posix['literal'] ~ ", 1, 1, 'e', " ~ posix['group'] ~ "), '')") }}
{% endmacro %}


{% macro snowflake__trim_characters(text, characters) %}
    {{ return('trim(' ~ text ~ ', ' ~ characters ~ ')') }}
{% endmacro %}


{# `listagg` gives an empty text for no values. A list that is too long is an error, never cut. #}
{% macro snowflake__joined(expression, separator, order_by) %}
    {{ return(
        'case when count(' ~ expression ~ ') > 0 then listagg(' ~ expression ~ ', ' ~ separator
        ~ ') within group (order by ' ~ order_by ~ ') end'
    ) }}
{% endmacro %}
