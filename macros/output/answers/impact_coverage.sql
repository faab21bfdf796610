{% macro impact_coverage_blocks(answer, format) %}
    {% set rows = [] %}
    {% for row in answer['coverage'] %}
        {% do rows.append([
            row['measure'], row['region'], row['granularity'], row['covered'] ~ '/' ~ row['total'],
            (100 * row['covered'] // row['total']) ~ '%' if row['total'] else '-',
        ]) %}
    {% endfor %}
    {{ return(
        [dbt_impact.headline_block(
            'Coverage: ' ~ dbt_impact.count_text(answer['gaps'] | length, 'gap') ~ '.', dbt_impact.completeness_text(answer)
        )]
        + dbt_impact.warning_blocks(answer)
        + [dbt_impact.table_block(['Measure', 'Region', 'Granularity', 'Covered', 'Share'], rows)]
        + dbt_impact.gap_blocks(answer['gaps'], format)
        + [dbt_impact.registry_block(answer)]
    ) }}
{% endmacro %}
