{# Each distinct schedule of a table of assets, with what `read_cron` makes of it. #}
{% macro read_schedules(assets) %}
    {% set schedules = {} %}
    {% if dbt_impact.is_building() %}
        {% for row in dbt_impact.fetch_rows('select distinct schedule from ' ~ assets ~ ' where schedule is not null order by 1') %}
            {% do schedules.update({row['schedule']: dbt_impact.read_cron(row['schedule'])}) %}
        {% endfor %}
    {% endif %}
    {{ return(schedules) }}
{% endmacro %}


{# A select of each schedule and the last time that it was due. #}
{% macro last_due_times(assets) -%}
    {{ dbt_impact.no_rows({'schedule': 'text', 'due_at': 'timestamp'}) }}
    {%- for line, cron in dbt_impact.read_schedules(assets).items() if 'problem' not in cron %}
    union all
    select
        {{ dbt_impact.sql_literal(line) }} as schedule,
        {{ dbt_impact.timestamp_literal(dbt_impact.cron_due(cron, dbt_impact.as_of(), -1)) }} as due_at
    {%- endfor %}
{%- endmacro %}
