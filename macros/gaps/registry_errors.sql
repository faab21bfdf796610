{#
    The body of a data test that fails on gaps of the given types. dbt skips what lies downstream of
    all of a failing test's parents, and nothing of the package lies after impact_blast_radius.
#}
{% macro registry_errors(gap_types) -%}
    -- depends_on: {{ dbt_impact.table('impact_blast_radius') }}
    select asset_id, detail
    from {{ dbt_impact.table('impact_gaps') }}
    where gap_type in {{ dbt_impact.literal_list(gap_types) }}
{%- endmacro %}
