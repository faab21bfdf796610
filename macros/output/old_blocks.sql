{% macro headline_block(verdict, completeness=none) %}
    {{ return({'headline': verdict, 'completeness': completeness}) }}
{% endmacro %}

{% macro paragraph_block(text) %}
    {{ return({'text': text} if text else none) }}
{% endmacro %}

{% macro list_block(title, entries) %}
    {{ return({'title': title, 'list': entries} if entries else none) }}
{% endmacro %}

{% macro table_block(header, rows, title=none) %}
    {{ return({'title': title, 'header': header, 'rows': rows} if rows else none) }}
{% endmacro %}

{% macro code_block(title, lines) %}
    {{ return({'title': title, 'code': lines} if lines else none) }}
{% endmacro %}

{% macro warning_blocks(answer) %}
    {{ return([{'warnings': answer['warnings']}]) }}
{% endmacro %}
