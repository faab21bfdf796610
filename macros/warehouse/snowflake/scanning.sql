{% macro snowflake__line_comments() %}
    {{ return(['--', '//']) }}
{% endmacro %}


{# With nested comments, the pattern for prose would pass the nine groups that `regexp_replace` takes. #}
{% macro snowflake__text_quirks() %}
    {{ return(['flat_comments', 'names_in_strings', 'views_keep_schema']) }}
{% endmacro %}


{% macro snowflake__replace_matches(text, pattern, replacement) %}
    {% set posix = dbt_impact.posix_pattern(pattern) %}
    {% set replacement = replacement | replace('\\\\1', '\\\\' ~ posix['group']) %}
    {{ return('regexp_replace(' ~ text ~ ', ' ~ posix['literal'] ~ ', ' ~ replacement ~ ')') }}
{% endmacro %}


{% macro snowflake__select_matches(relation, kept, text, pattern, alias) -%}
    select {{ kept }}, cast(each_match.item as varchar) as {{ alias }}
    from {{ relation }}
    {{ dbt_impact.join_flattened(
        'regexp_substr_all(' ~ text ~ ', ' ~ dbt_impact.posix_pattern(pattern)['literal'] ~ ')', 'each_match'
    ) }}
{%- endmacro %}


{% macro snowflake__select_pieces(relation, kept, text, separator, alias) -%}
    select {{ kept }}, each_piece.item as {{ alias }}
    from {{ relation }}
    cross join table(split_to_table({{ text }}, {{ separator }})) as each_piece (piece_seq, piece_index, item)
{%- endmacro %}
