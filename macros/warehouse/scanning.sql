{# A pattern as a literal. Patterns write a word boundary as \b, which Postgres spells \y. #}
{% macro scan_pattern(pattern) %}
    {{ return(adapter.dispatch('scan_pattern', 'dbt_impact')(pattern)) }}
{% endmacro %}

{% macro default__scan_pattern(pattern) %}
    {{ return(pattern) }}
{% endmacro %}


{# The text with every match replaced. In `replacement`, \1 is the first group. #}
{% macro replace_matches(text, pattern, replacement) %}
    {% set pattern, replacement = dbt_impact.sql_literals([pattern, replacement]) %}
    {{ return(adapter.dispatch('replace_matches', 'dbt_impact')(text, pattern, replacement)) }}
{% endmacro %}

{% macro default__replace_matches(text, pattern, replacement) %}
    {{ return('regexp_replace(' ~ text ~ ', ' ~ pattern ~ ', ' ~ replacement ~ ", 'g')") }}
{% endmacro %}


{# A select of the `kept` columns of a relation, with one row for each match in `text`. #}
{% macro select_matches(relation, kept, text, pattern, alias) %}
    {{ return(adapter.dispatch('select_matches', 'dbt_impact')(
        relation, kept | join(', '), text, dbt_impact.sql_literal(pattern), alias
    )) }}
{% endmacro %}

{% macro default__select_matches(relation, kept, text, pattern, alias) -%}
    select {{ kept }}, unnest(regexp_extract_all({{ text }}, {{ pattern }})) as {{ alias }}
    from {{ relation }}
{%- endmacro %}


{# The same, with one row for each piece between separators. #}
{% macro select_pieces(relation, kept, text, separator, alias) %}
    {{ return(adapter.dispatch('select_pieces', 'dbt_impact')(
        relation, kept | join(', '), text, dbt_impact.sql_literal(separator), alias
    )) }}
{% endmacro %}

{% macro default__select_pieces(relation, kept, text, separator, alias) -%}
    select {{ kept }}, unnest(string_to_array({{ text }}, {{ separator }})) as {{ alias }}
    from {{ relation }}
{%- endmacro %}


{# Whether the text holds `part`. Both are SQL. #}
{% macro text_holds(text, part) %}
    {{ return(dbt.position('(' ~ part ~ ')', '(' ~ text ~ ')') | trim ~ ' > 0') }}
{% endmacro %}


{# A short key to join on in place of a long text. It is never stored. #}
{% macro text_key(text) %}
    {{ return(adapter.dispatch('text_key', 'dbt_impact')(text)) }}
{% endmacro %}

{% macro default__text_key(text) %}
    {{ return(dbt_impact.md5_hex(text)) }}
{% endmacro %}


{# What starts a comment that runs to the end of its line. #}
{% macro line_comments() %}
    {{ return(adapter.dispatch('line_comments', 'dbt_impact')()) }}
{% endmacro %}

{% macro default__line_comments() %}
    {{ return(['--']) }}
{% endmacro %}


{#
    How else the engine's SQL differs for one who reads its text:
      flat_comments     a block comment ends at the first */
      triple_quotes     three quotes open a string, in which one needs no escape
      names_in_strings  identifier('orders') and table('orders') name a table
      views_keep_schema in a view, a table without a schema is in the view's own
#}
{% macro text_quirks() %}
    {{ return(adapter.dispatch('text_quirks', 'dbt_impact')()) }}
{% endmacro %}

{% macro default__text_quirks() %}
    {{ return([]) }}
{% endmacro %}


{# Between `as` and a CTE whose regular expressions must not run again for each of its readers. #}
{% macro scanned_once() %}
    {{ return(adapter.dispatch('scanned_once', 'dbt_impact')()) }}
{% endmacro %}

{# A mark for `staged_ctes`. #}
{% macro default__scanned_once() %}
    {{ return('/* once */') }}
{% endmacro %}
