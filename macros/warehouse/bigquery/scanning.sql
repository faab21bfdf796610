{% macro bigquery__text_quirks() %}
    {{ return(['flat_comments', 'triple_quotes', 'views_keep_schema']) }}
{% endmacro %}


{% macro bigquery__replace_matches(text, pattern, replacement) %}
    {{ return('regexp_replace(' ~ text ~ ', ' ~ pattern ~ ', ' ~ replacement ~ ')') }}
{% endmacro %}


{% macro bigquery__select_matches(relation, kept, text, pattern, alias) -%}
    select {{ kept }}, {{ alias }}
    from {{ relation }}
    cross join unnest(regexp_extract_all({{ text }}, {{ pattern }})) as {{ alias }}
{%- endmacro %}


{% macro bigquery__select_pieces(relation, kept, text, separator, alias) -%}
    select {{ kept }}, {{ alias }}
    from {{ relation }}
    cross join unnest(split({{ text }}, {{ separator }})) as {{ alias }}
{%- endmacro %}


{% macro bigquery__text_key(text) %}
    {{ return('farm_fingerprint(' ~ text ~ ')') }}
{% endmacro %}


{% macro bigquery__line_comments() %}
    {{ return(['--', '#']) }}
{% endmacro %}
