{# Text without the padding that spreadsheets leave; null when nothing else is there. #}
{% macro trimmed_text(expression) -%}
    nullif({{ dbt_impact.trim_characters(dbt_impact.as_type(expression), ' \t\n\r\u00a0\u200b\ufeff') }}, '')
{%- endmacro %}


{# A column of a user's table as `trimmed_text`, whatever its type. #}
{% macro cell_text(column) %}
    {% set name, type = adapter.quote(column.name), column.dtype | lower %}
    {{ return(dbt_impact.trimmed_text(dbt_impact.engine_sql('castable_cell', type, name=name, data_type=type))) }}
{% endmacro %}


{# The text without any of `characters` at either end. #}
{% macro trim_characters(text, characters) %}
    {{ return(dbt_impact.engine_sql('trim_characters', text=text, characters=dbt_impact.sql_literal(characters))) }}
{% endmacro %}


{# Whether the text holds `part`. Both are SQL. #}
{% macro text_holds(text, part) %}
    {{ return(dbt.position('(' ~ part ~ ')', '(' ~ text ~ ')') | trim ~ ' > 0') }}
{% endmacro %}


{# A select of the `kept` columns of a relation, with one row for each piece of `text` between separators. #}
{% macro select_pieces(relation, kept, text, separator, alias) %}
    {{ return(dbt_impact.engine_sql(
        'select_pieces', relation=relation, kept=kept | join(', '), text=text,
        separator=dbt_impact.sql_literal(separator), alias=alias
    )) }}
{% endmacro %}


{# An aggregate: the group's non-null values, sorted and joined. The lists of one select must share their order. #}
{% macro string_agg(expression, separator=';', order_by=none) %}
    {% set separator, order_by = dbt_impact.sql_literal(separator), order_by or expression %}
    {{ return(dbt_impact.engine_sql(
        'joined', 'by itself' if order_by == expression else 'other',
        expression=expression, separator=separator, order_by=order_by
    ) or dbt.listagg(expression, separator, 'order by ' ~ order_by) | trim) }}
{% endmacro %}


{# The MD5 of a text, in hex. #}
{% macro md5_hex(text) %}
    {{ return(dbt_impact.engine_sql('digest', text=text) or dbt.hash(text) | trim) }}
{% endmacro %}


{# A short key to join on in place of a long text. It is never stored. #}
{% macro text_key(text) %}
    {{ return(dbt_impact.engine_sql('text_key', text=text) or dbt_impact.md5_hex(text)) }}
{% endmacro %}
