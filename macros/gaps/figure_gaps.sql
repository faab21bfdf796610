{# Tables that impact_figures could not count. Only they still lack figures, so only they are tried again for the cause. #}
{% macro figure_gaps() -%}
    {%- set failed = [] -%}
    {%- if dbt_impact.is_building() and not dbt_impact.is_rehearsal() -%}
        {%- for asset_id, probe in dbt_impact.count_due_tables().items() if probe['relation'] and probe['problem'] -%}
            {%- do failed.append([asset_id, probe['problem']]) -%}
        {%- endfor -%}
    {%- endif -%}
    -- depends_on: {{ dbt_impact.own_ref('impact_figures') }}
    {{ dbt_impact.select_gap(
        "'not_counted'", dbt_impact.sql_sentence('{assets.name} could not be counted: {failed.problem}'), 'assets.asset_id'
    ) }}
    from ({{ dbt_impact.select_rows({'asset_id': 'text', 'problem': 'text'}, failed) }}) as failed
    inner join {{ dbt_impact.own_ref('int_impact_assets') }} as assets on failed.asset_id = assets.asset_id
{%- endmacro %}


{% macro figure_gap_types() %}
    {{ return({
        'not_counted': {
            'found_by': 'Counting tier 1 assets and their ancestors',
            'weakens': 'impact_trace with check has no figures for it',
        },
    }) }}
{% endmacro %}
