{#
    The rows of the seed impact_gap_types, by gap type.

    They come from the seed's file. Its table would be missing or out of date after a `dbt run`, which loads
    no seeds, and dbt refuses to load one over the view that `dbt clone` leaves. dbt 1.x holds results in agate
    tables, whose `from_csv` can read any file. dbt 2 has no such thing, so there the seed is loaded.
#}
{% macro gap_types() %}
    {% set types = {} %}
    {% if not execute %}
        {{ return(types) }}
    {% elif dbt_version.startswith('1.') %}
        {% do store_result('impact_gap_types', response=none) %}
        {% set folder = adapter.config.dependencies['dbt_impact'].project_root %}
        {% set rows = load_result('impact_gap_types').table.from_csv(folder ~ '/seeds/impact_gap_types.csv').rows %}
    {% else %}
        {% set seed = dbt_impact.node_relation(graph.nodes['seed.dbt_impact.impact_gap_types']) %}
        {% set is_loaded = dbt_impact.is_reading() and load_relation(seed) %}
        {% set rows = dbt_impact.fetch_rows('select * from ' ~ seed) if is_loaded else [] %}
    {% endif %}
    {% for row in rows %}
        {% do types.update({row['gap_type']: row}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}
