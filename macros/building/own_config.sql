{# A pre-hook. A project-wide config overrides a package's own, silently. #}
{% macro require_own_config() -%}
    {%- if execute -%}
        {%- set materialized = model['config']['materialized'] -%}
        {%- set delimiter = graph.nodes['seed.dbt_impact.impact_audiences']['config']['delimiter'] or ',' -%}
        {%- if materialized != 'impact' -%}
            {%- do dbt_impact.fail(
                'your dbt_project.yml sets +materialized: ' ~ materialized ~ ' for every package, which would make'
                ~ ' the registry lose its memory. Add this under models:\n\n  dbt_impact:\n    +materialized: impact\n'
            ) -%}
        {%- elif delimiter != ',' -%}
            {%- do dbt_impact.fail(
                'your dbt_project.yml sets +delimiter for the seeds of every package. Add this under seeds,'
                ~ ' then build with --full-refresh:\n\n  dbt_impact:\n    +delimiter: ","\n'
            ) -%}
        {%- endif -%}
    {%- endif -%}
{%- endmacro %}
