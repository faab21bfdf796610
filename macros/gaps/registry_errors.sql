{#
    The body of a data test that fails on gaps of the given types. It reads the work table, so that it
    judges today's inputs even when a build leaves the last refresh in place. dbt skips what lies
    downstream of all of a failing test's parents, and nothing of the package lies after impact_blast_radius.
#}
{% macro registry_errors(gap_types) -%}
    -- depends_on: {{ dbt_impact.own_ref('impact_blast_radius') }}, {{ dbt_impact.own_ref('int_impact_gaps') }}
    {% set gaps = dbt_impact.existing_table('int_impact_gaps') -%}
    {% if gaps and not dbt_impact.is_passed_over() -%}
        select asset_id, detail
        from {{ gaps }}
        where gap_type in {{ dbt_impact.literal_list(gap_types) }}
    {%- else -%}
        {{ dbt_impact.no_rows({'asset_id': 'text', 'detail': 'text'}) }}
    {%- endif %}
{%- endmacro %}
