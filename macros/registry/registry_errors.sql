{#
    The body of a data test, which fails on the gaps that meet a SQL `condition`. It reads the work table,
    so that it checks today's inputs even when a build leaves the last refresh in place.

    dbt skips the models that come after all of a failing test's parents. None of the package's come after
    impact_blast_radius, so with that as a parent a failing test stops none of them.
#}
{% macro registry_errors(condition) -%}
    -- depends_on: {{ dbt_impact.own_ref('impact_blast_radius') }}, {{ dbt_impact.own_ref('int_impact_gaps') }}
    {% set gaps = dbt_impact.existing_table('int_impact_gaps') -%}
    {% if gaps and not dbt_impact.is_passed_over() -%}
        select asset_id, detail
        from {{ gaps }}
        where {{ condition }}
    {%- else -%}
        {{ dbt_impact.no_rows({'asset_id': 'text', 'detail': 'text'}) }}
    {%- endif %}
{%- endmacro %}
