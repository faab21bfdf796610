{% macro impact_coverage(format=none) %}
    {% do dbt_impact.print_answer(
        'impact_coverage', format, {}, kwargs,
        find=dbt_impact._impact_coverage_answer, layout=dbt_impact.impact_coverage_blocks,
    ) %}
{% endmacro %}


{# Every answer has the coverage, so this adds only the gaps. #}
{% macro _impact_coverage_answer(registry) %}
    {{ return({'gaps': dbt_impact.gaps_on(registry)}) }}
{% endmacro %}
