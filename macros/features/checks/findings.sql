{#
    What is odd about a table of `count_tables`, given its entry of `usual_counts`. Each finding has:
      type, column  `column` is none for a finding about the rows
      is_clear      whether it is past its limit. From half the limit it is only a drift, and is not reported
      basis         `median` if it was compared with one, `always` if every recent day shows the same,
                    `registry` for a column that is gone, and `no_counts` if there is nothing to compare with
      report        the finding as the answer gives it
#}
{% macro count_findings(table, usual) %}
    {% set limits = {'fewer_rows': 0.2, 'more_rows': 0.5, 'more_nulls': 0.1} %}
    {% set amounts = [(none, table['rows'])] %}
    {% for column, nulls in table['nulls'].items() if nulls %}
        {% do amounts.append((column, nulls / table['rows'])) %}
    {% endfor %}

    {% set findings = [] %}
    {% for column, amount in (amounts if not table['problem'] else []) %}
        {% set median = usual.get(column or '*') %}
        {% set is_void = amount == (1 if column else 0) %}
        {% set type = ('all_null' if column else 'empty') if is_void
            else none if median is none
            else 'more_nulls' if column else 'fewer_rows' if amount < median else 'more_rows' %}
        {% set move = (amount - median if column else (amount / median - 1) | abs) | round(9) if type in limits %}
        {% if is_void or (type and move >= limits[type] / 2) %}
            {% set basis = 'median' if median is not none else 'always' if (column or '*') in usual else 'no_counts' %}
            {% set now = 'no rows' if type == 'empty'
                else column ~ ' is null in every row' if type == 'all_null'
                else column ~ ' is null in ' ~ '%.0f%%' | format(100 * amount) ~ ' of rows' if column
                else dbt_impact.count_text(amount, 'row') %}
            {% set before = ', as on every recent day' if basis == 'always'
                else '' if basis == 'no_counts'
                else ', usually ' ~ ('%.0f%%' | format(100 * median) if column else '%.0f' | format(median)) %}
            {% do findings.append({
                'type': type, 'column': column, 'is_clear': is_void or move >= limits[type], 'basis': basis,
                'report': {'type': type, 'column': column, 'figure': amount, 'usual': median, 'text': now ~ before},
            }) %}
        {% endif %}
    {% endfor %}

    {% for column in (table.get('missing_columns', []) if not table['problem'] else []) %}
        {% set finding = {'type': 'missing_column', 'column': column} %}
        {% set report = dict(finding, figure=none, usual=none, text=column ~ ' is gone') %}
        {% do findings.append(dict(finding, is_clear=true, basis='registry', report=report)) %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
