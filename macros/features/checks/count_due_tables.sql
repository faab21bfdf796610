{# What the last build of impact_daily_counts could not count. #}
{% macro count_due_tables() %}
    {% set failed = {} %}
    {% for row in dbt_impact.fetch_rows(
        'select asset_id, problem from ' ~ dbt_impact.own_relation('impact_daily_counts') ~ ' where problem is not null'
    ) %}
        {% do failed.update({row['asset_id']: dict(row, relation=true)}) %}
    {% endfor %}
    {{ return(failed) }}
{% endmacro %}
