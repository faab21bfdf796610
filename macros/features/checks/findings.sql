{# How far a figure must move from its median to be a finding. #}
{% macro finding_limits() %}
    {{ return({'fewer_rows': 0.2, 'more_rows': 0.5, 'more_nulls': 0.1}) }}
{% endmacro %}


{#
    What is odd about one probe, given the `usual` figures of its asset. A finding `is_clear` past
    its limit, and is only a drift from half of it. Its `basis` is `median`, `no_figures`, or
    `always` when every recent figure shows the same.
#}
{% macro check_findings(probe, usual) %}
    {% set limits = dbt_impact.finding_limits() %}
    {% set rows = probe['rows'] %}
    {% set measures = [(none, rows)] %}
    {% for column, nulls in probe['nulls'].items() if rows and nulls %}
        {% do measures.append((column, nulls / rows)) %}
    {% endfor %}

    {% set found = [] %}
    {% for column, figure in measures %}
        {% set median = usual.get(column or '*') %}
        {% set finding = {
            'column': column,
            'figure': figure,
            'usual': median,
            'basis': 'median' if median is not none else 'always' if (column or '*') in usual else 'no_figures',
        } %}
        {% if figure == (1 if column else 0) %}
            {% do found.append(dict(finding, type='all_null' if column else 'empty', is_clear=true)) %}
        {% elif median is not none %}
            {% set type = 'more_nulls' if column else 'fewer_rows' if figure < median else 'more_rows' %}
            {% set move = (figure - median if column else (figure / median - 1) | abs) | round(9) %}
            {% if move >= limits[type] / 2 %}
                {% do found.append(dict(finding, type=type, is_clear=move >= limits[type])) %}
            {% endif %}
        {% endif %}
    {% endfor %}

    {% for column in probe['missing_columns'] %}
        {% do found.append({
            'column': column, 'figure': none, 'usual': none, 'basis': 'registry', 'type': 'missing_column', 'is_clear': true,
        }) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{% macro finding_text(finding) %}
    {% set type, column, figure, usual = finding['type'], finding['column'], finding['figure'], finding['usual'] %}
    {% if type == 'missing_column' %}
        {{ return(column ~ ' is gone') }}
    {% endif %}
    {% set now = 'no rows' if type == 'empty'
        else column ~ ' is null in every row' if type == 'all_null'
        else column ~ ' is null in ' ~ '%.0f%%' | format(100 * figure) ~ ' of rows' if column
        else dbt_impact.count_text(figure, 'row') %}
    {% if usual is none %}
        {{ return(now ~ (', as in every recent figure' if finding['basis'] == 'always' else '')) }}
    {% endif %}
    {{ return(now ~ ', usually ' ~ ('%.0f%%' | format(100 * usual) if column else '%.0f' | format(usual))) }}
{% endmacro %}
