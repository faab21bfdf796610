{% macro impact_coverage(format=none) %}
    {% do dbt_impact.print_answer('impact_coverage', format, {}, kwargs) %}
{% endmacro %}


{% macro impact_coverage_answer(registry) %}
    {{ return({'gaps': dbt_impact.gaps_on(registry)}) }}
{% endmacro %}
