{% macro impact_coverage_blocks(answer, format) %}
    {% set rows = [] %}
    {% for row in answer['coverage'] %}
        {% do rows.append([
            row['measure'], row['region'], row['granularity'], row['covered'] ~ '/' ~ row['total'],
            (100 * row['covered'] // row['total']) ~ '%' if row['total'] else '-',
        ]) %}
    {% endfor %}
    {{ return([
        {
            'headline': 'Coverage: ' ~ dbt_impact.count_text(answer['gaps'] | length, 'gap') ~ '.',
            'completeness': dbt_impact.completeness_text(answer),
        },
        {'warnings': answer['warnings']},
        {'header': ['Measure', 'Region', 'Granularity', 'Covered', 'Share'], 'rows': rows},
    ] + dbt_impact.coverage_and_gap_blocks(answer, format)[1:]) }}
{% endmacro %}
