{# `redshift__regex_finds` explains the flags. #}
{% macro redshift__replace_matches(text, pattern, replacement) %}
    {% set replacement = replacement | replace('\\1341', '$1') %}
    {{ return('regexp_replace(' ~ text ~ ", '(?-m)" ~ pattern[1:] ~ ', ' ~ replacement ~ ", 1, 'p')") }}
{% endmacro %}


{% macro redshift__scan_pattern(pattern) %}
    {{ return(pattern) }}
{% endmacro %}


{# Redshift unnests a column, and no expression. #}
{% macro redshift__select_pieces(relation, kept, text, separator, alias) -%}
    select {{ kept }}, cast(each_piece as varchar(65535)) as {{ alias }}
    from (
        select {{ kept }}, split_to_array({{ text }}, {{ separator }}) as all_pieces from {{ relation }}
    ) as split_rows, split_rows.all_pieces as each_piece
{%- endmacro %}


{# No function lists matches. So each is fenced with one control character and marked with another. #}
{% macro redshift__select_matches(relation, kept, text, pattern, alias) -%}
    {%- set fenced = dbt_impact.redshift__replace_matches(text, "'(" ~ pattern[1:-1] ~ ")'", "'\\001\\002$1\\001'") -%}
    select {{ kept }}, substring(marked_piece, 2) as {{ alias }}
    from ({{ dbt_impact.redshift__select_pieces(relation, kept, fenced, "'\\001'", 'marked_piece') }}) as marked_pieces
    where left(marked_piece, 1) = '\002'
{%- endmacro %}


{# Redshift itself keeps the rows of a CTE that has several readers. #}
{% macro redshift__scanned_once() %}
    {{ return('') }}
{% endmacro %}
