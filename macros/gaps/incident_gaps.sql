{#
    Schedules that cannot be read. Jinja reads cron, so each distinct line is fetched and judged.
    Directly under `meta`, or in an event, a schedule may be another tool's and is only a warning.
#}
{% macro incident_gaps() -%}
    {%- set assets = dbt_impact.own_ref('int_impact_assets') -%}
    {%- set registrations = dbt_impact.own_ref('int_impact_registrations') -%}
    {%- set problems, own = [], [] -%}
    {%- for line, cron in dbt_impact.read_schedules(assets).items() if 'problem' in cron -%}
        {%- do problems.append((line, dbt_impact.cron_advice(cron['problem']))) -%}
    {%- endfor -%}
    {%- for node in (dbt_impact.project_nodes() if problems else []) if 'schedule' in dbt_impact.read_meta(node)['own'] -%}
        {%- do own.append(node['unique_id']) -%}
    {%- endfor -%}

    {%- set gap_type -%}
        case
            when given.asset_id is not null or assets.asset_id in {{ dbt_impact.literal_list(own) }} then 'bad_schedule'
            else 'unread_schedule'
        end
    {%- endset -%}
    {{ dbt_impact.select_gap(
        gap_type,
        dbt_impact.sql_sentence('{assets.name} has the schedule "{assets.schedule}", which {problems.advice}'),
        'assets.asset_id',
    ) }}
    from {{ assets }} as assets
    inner join (
        {{ dbt_impact.no_rows({'schedule': 'text', 'advice': 'text'}) }}
        {%- for problem in problems %}
        union all select {{ dbt_impact.sql_literals(problem) | join(', ') }}
        {%- endfor %}
    ) as problems on assets.schedule = problems.schedule
    left join {{ registrations }} as given
        on assets.asset_id = given.asset_id and assets.schedule = given.schedule and given.stated_in = 'input'
{%- endmacro %}


{% macro incident_gap_types() %}
    {% set policy = {'found_by': 'Checking the registry', 'weakens': 'What already ran: no estimate and no next run'} %}
    {{ return({'bad_schedule': dict(policy, severity='error'), 'unread_schedule': policy}) }}
{% endmacro %}
