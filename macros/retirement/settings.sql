{# A var that counts days. #}
{% macro days_setting(name) %}
    {{ return(dbt_impact.count_argument(name, dbt_impact.setting(name))) }}
{% endmacro %}


{# SQL for the date, in UTC, so many days before today. #}
{% macro day_before_today(days=0) %}
    {% set day = dbt_impact.now().date() - modules.datetime.timedelta(days=[days, 100000] | min) %}
    {{ return(dbt_impact.as_type(dbt_impact.literal(day.isoformat()), 'date')) }}
{% endmacro %}


{% macro days_between(first, last) %}
    {{ return(modules.re.sub('\\s+', ' ', dbt.datediff(first, last, 'day') | trim)) }}
{% endmacro %}


{# The verdicts on use, from the most reason to keep an asset to the least. #}
{% macro usage_states() %}
    {{ return(['in_use', 'rarely_read', 'not_measured', 'no_history', 'log_too_short', 'too_new', 'unread']) }}
{% endmacro %}


{% macro usage_rank(state) -%}
    case {{ state }}
        {%- for name in dbt_impact.usage_states() %} when '{{ name }}' then {{ loop.index }}{% endfor %} end
{%- endmacro %}
