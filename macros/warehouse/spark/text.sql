{% macro spark__trim_characters(text, characters) %}
    {{ return('btrim(' ~ text ~ ', ' ~ characters ~ ')') }}
{% endmacro %}


{#
    A pattern's literal, for Java. Its engine recurses for each turn of `(a|b)*`, and would overflow
    its stack on a long query, so such a repetition is made possessive. Its `$` also matches before
    a last newline, unlike `\z`. The literal's backslashes are doubled.
#}
{% macro java_pattern(pattern) %}
    {% if '$' not in pattern and '|' not in pattern %}
        {{ return(pattern) }}
    {% endif %}
    {% set escape = '\\\\\\\\(?:\\\\\\\\|.)' %}
    {% set pieces, has_choice = [], [false] %}
    {% for piece in modules.re.split('(' ~ escape ~ '|\\[(?:' ~ escape ~ '|[^\\]])*\\]|[)][*+]?[?]?|[(|$])', pattern) if piece %}
        {% do pieces.append('\\\\z' if piece == '$' else piece) %}
        {% if piece == '(' %}
            {% do has_choice.append(false) %}
        {% elif piece == '|' %}
            {% do has_choice.pop() %}
            {% do has_choice.append(true) %}
        {% elif piece[0] == ')' and has_choice.pop() and piece in (')*', ')+') %}
            {% do pieces.append('+') %}
        {% endif %}
    {% endfor %}
    {{ return(pieces | join) }}
{% endmacro %}


{% macro spark__regex_finds(text, pattern) %}
    {{ return('regexp_like(' ~ text ~ ', ' ~ dbt_impact.java_pattern(pattern) ~ ')') }}
{% endmacro %}


{% macro spark__regex_group(text, pattern) %}
    {{ return('nullif(regexp_extract(' ~ text ~ ', ' ~ dbt_impact.java_pattern(pattern) ~ ", 1), '')") }}
{% endmacro %}


{# `listagg` came with Spark 4, and dbt's own cannot sort. #}
{% macro spark__joined(expression, separator, order_by) -%}
    case when count({{ expression }}) > 0 then array_join(
        {%- if order_by == expression -%}
            sort_array(collect_list({{ expression }}))
        {%- else -%}
            array_sort(collect_list(named_struct('place', {{ order_by }}, 'item', {{ expression }}))).item
        {%- endif -%}
    , {{ separator }}) end
{%- endmacro %}
