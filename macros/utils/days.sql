{# A var may count more days than the calendar has, so no span is longer than about 270 years. #}
{% macro days_before(moment, days) %}
    {{ return(moment - modules.datetime.timedelta(days=[days, 100000] | min)) }}
{% endmacro %}


{% macro midnight_before(moment, days) %}
    {{ return(dbt_impact.days_before(moment, days).replace(hour=0, minute=0, second=0, microsecond=0)) }}
{% endmacro %}
