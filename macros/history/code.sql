{# The text of a query or of a view, made ready for matching. #}

{# The most characters of one text that are matched. A longer one counts as cut off there. #}
{% macro longest_sql() %}
    {{ return(250000) }}
{% endmacro %}


{# The text in lower case, with plain spaces, and with `identifier('orders')` as `orders`. #}
{% macro lowered_sql(text, patterns) %}
    {% set lowered = dbt_impact.replace_matches(
        'lower(substring(coalesce(' ~ text ~ ", ''), 1, " ~ dbt_impact.longest_sql() ~ '))', patterns['odd_space'], ' '
    ) %}
    {{ return(
        dbt_impact.replace_matches(lowered, patterns['name_in_string'], ' \\1 ')
        if 'names_in_strings' in dbt_impact.text_quirks() else lowered
    ) }}
{% endmacro %}


{#
    Two columns for a select that has `lower_text`. `plain_code` is the text without comments and
    strings. Where it may run a string as SQL, `opened_code` has the strings as code, and a star,
    since their columns may be put together in any way.
#}
{% macro code_versions(patterns) -%}
    {%- set holds = dbt_impact.text_holds -%}
    case
        when {{ holds('lower_text', dbt_impact.sql_literal('"')) }} or {{ holds('lower_text', "'`'") }} or {{ holds('lower_text', "'$'") }}
            then replace({{ dbt_impact.replace_matches('lower_text', patterns['prose'], '\\1 ') }}, '`', '"')
        -- With no quoted name to keep, the pattern captures nothing and runs twice as fast.
        else {{ dbt_impact.replace_matches('lower_text', patterns['prose'], ' ') }}
    end as plain_code,
    case
        when {{ dbt_impact.regex_finds('lower_text', patterns['runs_string']) }}
            then replace({{ dbt_impact.replace_matches('lower_text', patterns['string_marks'], ' ') }}, '`', '"') || '; select *'
    end as opened_code
{%- endmacro %}


{# Of those two, the one to match. A comment or a string may only look as if it ran something. #}
{% macro chosen_code(patterns) -%}
    case
        when opened_code is null then plain_code
        when {{ dbt_impact.regex_finds('plain_code', patterns['runs_string']) }} then opened_code
        else plain_code
    end
{%- endmacro %}


{#
    Whether `plain_code` breaks off: in a bracket, in a string, or after a word that more must follow.
    `ends_open` says the last of the whole text, since code also ends so where a string was taken out.
#}
{% macro breaks_off(patterns) -%}
    {%- set finds = dbt_impact.regex_finds -%}
    case
        when {{ finds('plain_code', patterns['only_values']) }} then false
        when length(replace(plain_code, '(', '')) < length(replace(plain_code, ')', '')) then true
        when ends_open and {{ finds('plain_code', patterns['ends_open']) }} then true
        when {{ dbt_impact.text_holds('plain_code', dbt_impact.sql_literal("'")) }} then {{ finds('plain_code', patterns['open_string']) }}
        else false
    end
{%- endmacro %}
