{#
    A backslash is spelled in octal. dbt-redshift splits statements with a lexer that takes the end
    of '\\' for an escaped quote, and would then cut the statement at a `;` in the next string.
#}
{% macro redshift__string_escapes() %}
    {{ return({'backslash': '\\134', 'quote': "''", 'newline': '\n'}) }}
{% endmacro %}


{# At four bytes a character, a statement stays under 16 MB and a value under 65,535 bytes. #}
{% macro redshift__load_limits() %}
    {{ return({'rows': 10000, 'characters': 3000000, 'description': 16000}) }}
{% endmacro %}
