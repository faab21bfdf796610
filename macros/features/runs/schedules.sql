{# Each distinct schedule of a table of assets, with what `read_cron` makes of it. #}
{% macro read_schedules(assets) %}
    {% set schedules = {} %}
    {% if dbt_impact.is_reading() %}
        {% set query = 'select distinct schedule from ' ~ assets ~ ' where schedule is not null order by 1' %}
        {% for row in dbt_impact.fetch_rows(query) %}
            {% do schedules.update({row['schedule']: dbt_impact.read_cron(row['schedule'])}) %}
        {% endfor %}
    {% endif %}
    {{ return(schedules) }}
{% endmacro %}
