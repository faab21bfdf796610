{# Text without the padding that spreadsheets leave; null when nothing else is there. #}
{% macro trimmed_text(expression) %}
    {% set padding = ' \t\n\r\u00a0\u200b\ufeff' %}
    {{ return('nullif(' ~ dbt_impact.trim_characters(dbt_impact.as_type(expression), padding) ~ ", '')") }}
{% endmacro %}


{# A column of a user's table as `trimmed` text, whatever its type. #}
{% macro cell_text(column) %}
    {{ return(dbt_impact.trimmed_text(adapter.dispatch('castable_cell', 'dbt_impact')(adapter.quote(column.name), column.dtype | lower))) }}
{% endmacro %}

{% macro default__castable_cell(name, data_type) %}
    {{ return(name) }}
{% endmacro %}


{# The text without any of `characters` at either end. #}
{% macro trim_characters(text, characters) %}
    {{ return(adapter.dispatch('trim_characters', 'dbt_impact')(text, dbt_impact.sql_literal(characters))) }}
{% endmacro %}

{% macro default__trim_characters(text, characters) %}
    {{ return('trim(' ~ text ~ ', ' ~ characters ~ ')') }}
{% endmacro %}


{# Whether `pattern` is found anywhere in the text. #}
{% macro regex_finds(text, pattern) %}
    {{ return(adapter.dispatch('regex_finds', 'dbt_impact')(text, dbt_impact.sql_literal(pattern))) }}
{% endmacro %}

{% macro default__regex_finds(text, pattern) %}
    {{ return('regexp_like(' ~ text ~ ', ' ~ pattern ~ ')') }}
{% endmacro %}


{# What the first group of `pattern` captures, or null. #}
{% macro regex_group(text, pattern) %}
    {{ return(adapter.dispatch('regex_group', 'dbt_impact')(text, dbt_impact.sql_literal(pattern))) }}
{% endmacro %}

{% macro default__regex_group(text, pattern) %}
    {{ return('nullif(regexp_extract(' ~ text ~ ', ' ~ pattern ~ ", 1), '')") }}
{% endmacro %}


{# An aggregate: the group's non-null values, sorted and joined. The lists of one select must share their order. #}
{% macro string_agg(expression, separator=';', order_by=none) %}
    {{ return(adapter.dispatch('joined', 'dbt_impact')(
        expression, dbt_impact.sql_literal(separator), order_by or expression
    )) }}
{% endmacro %}

{% macro default__joined(expression, separator, order_by) %}
    {{ return(dbt.listagg(expression, separator, 'order by ' ~ order_by) | trim) }}
{% endmacro %}


{# The MD5 of a text, in hex. On Redshift `dbt.hash` would first cast it to TEXT, which is 256 bytes. #}
{% macro md5_hex(text) %}
    {{ return(adapter.dispatch('digest', 'dbt_impact')(text)) }}
{% endmacro %}

{% macro default__digest(text) %}
    {{ return(dbt.hash(text) | trim) }}
{% endmacro %}
