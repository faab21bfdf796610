{# The package's "now" (see `as_of`), and times counted from it, as SQL. #}

{% macro now_literal() %}
    {{ return(dbt_impact.timestamp_literal(dbt_impact.as_of())) }}
{% endmacro %}


{% macro days_ago_literal(days) %}
    {{ return(dbt_impact.timestamp_literal(dbt_impact.days_before(dbt_impact.as_of(), days))) }}
{% endmacro %}


{# SQL for the date, in UTC, so many days before today. #}
{% macro day_before_today(days=0) %}
    {% set day = dbt_impact.days_before(dbt_impact.as_of(), days).date() %}
    {{ return(dbt_impact.as_type(dbt_impact.sql_literal(day.isoformat()), 'date')) }}
{% endmacro %}


{% macro days_between(first, last) %}
    {{ return(modules.re.sub('\\s+', ' ', dbt.datediff(first, last, 'day') | trim)) }}
{% endmacro %}
