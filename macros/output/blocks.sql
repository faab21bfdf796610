{#
    A layout is a list of blocks, which text.sql, markdown.sql and the page each print in their own way.
    A block is a dictionary of plain text, which only those escape:

      {'headline': 'orders: 3 affected.', 'completeness': 'Complete.'}    `completeness` is optional
      {'text': 'A paragraph.'}
      {'warnings': ['...']}                                              a paragraph for each
      {'title': 'Gaps', 'list': ['...']}                                 `title` is optional, as below
      {'list': ['Sales.'], 'links': ['https://...']}                     an address, or none, after each entry
      {'title': 'Hits', 'header': ['Asset'], 'rows': [['orders']]}       with `'of_assets': true`, the page omits it
      {'title': 'Run', 'code': ['dbt build']}                            lines to copy, never wrapped
      {'lines': ['Tests: 3.'], 'list': ['...']}                          for text alone: no space between them

    This leaves out the blocks that are none or have no content, and gives `text` to headlines and warnings.
#}
{% macro blocks_to_show(blocks) %}
    {% set shown = [] %}
    {% for block in blocks if block %}
        {% for warning in block.get('warnings', []) %}
            {% do shown.append({'text': 'Warning: ' ~ warning, 'is_warning': true}) %}
        {% endfor %}
        {% if 'headline' in block %}
            {% set text = [block['headline'], block.get('completeness')] | select | join(' ') %}
            {% do shown.append(dict(block, text=text)) %}
        {% elif block.get('text') or block.get('list') or block.get('rows') or block.get('code') or block.get('lines') %}
            {% do shown.append(block) %}
        {% endif %}
    {% endfor %}
    {{ return(shown) }}
{% endmacro %}
