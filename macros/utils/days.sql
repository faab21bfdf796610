{# A var may count more days than the calendar has, so no span is longer than about 270 years. #}
{% macro days_before(moment, days) %}
    {{ return(moment - modules.datetime.timedelta(days=[days, 100000] | min)) }}
{% endmacro %}


{% macro midnight_before(moment, days) %}
    {{ return(dbt_impact.days_before(moment, days).replace(hour=0, minute=0, second=0, microsecond=0)) }}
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


{% macro local_date(moment) %}
    {{ return(modules.pytz.utc.localize(moment).astimezone(dbt_impact.get_timezone()).date()) }}
{% endmacro %}
