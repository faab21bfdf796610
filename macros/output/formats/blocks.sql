{#
    A document is a list of blocks, which render_text and render_markdown lay out. Blocks hold plain
    text; only a renderer escapes it. A block with nothing in it is none, and is left out.
#}

{# The page shows the verdict apart from how complete it is. #}
{% macro headline_block(verdict, completeness=none) %}
    {{ return({'type': 'headline', 'verdict': verdict, 'text': [verdict, completeness] | select | join(' ')}) }}
{% endmacro %}

{% macro paragraph_block(text) %}
    {{ return({'type': 'paragraph', 'text': text} if text else none) }}
{% endmacro %}

{% macro list_block(title, entries) %}
    {{ return({'type': 'list', 'title': title, 'entries': entries} if entries else none) }}
{% endmacro %}

{% macro table_block(header, rows, title=none) %}
    {{ return({'type': 'table', 'title': title, 'header': header, 'rows': rows} if rows else none) }}
{% endmacro %}

{# Lines to copy. They are never wrapped. #}
{% macro code_block(title, lines) %}
    {{ return({'type': 'code', 'title': title, 'lines': lines} if lines else none) }}
{% endmacro %}
