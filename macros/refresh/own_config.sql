{# A pre-hook. A project-wide config overrides a package's own, silently. #}
{% macro require_own_config() -%}
    {%- if execute -%}
        {%- set materialized = model['config']['materialized'] -%}
        {%- if materialized != 'impact' -%}
            {%- do dbt_impact.raise_error(
                'your dbt_project.yml sets +materialized: ' ~ materialized ~ ' for every package, which would make'
                ~ ' the registry lose its memory. Add this under models:\n\n  dbt_impact:\n    +materialized: impact\n'
            ) -%}
        {%- endif -%}
    {%- endif -%}
{%- endmacro %}
