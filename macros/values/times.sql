{# The "now" of every window, in UTC: `impact_as_of`, or the start of this command. #}
{% macro now() %}
    {% set as_of = dbt_impact.setting('impact_as_of') %}
    {% if as_of is none or not execute %}
        {{ return(dbt_impact.to_utc(run_started_at)) }}
    {% endif %}
    {{ return(dbt_impact.read_time(as_of, 'impact_as_of')) }}
{% endmacro %}


{% macro now_literal() %}
    {{ return(dbt_impact.timestamp_literal(dbt_impact.now())) }}
{% endmacro %}


{% macro timezone() %}
    {% set name = dbt_impact.setting('impact_timezone') | string %}
    {% for known in modules.pytz.all_timezones if known | lower == name | lower %}
        {{ return(modules.pytz.timezone(known)) }}
    {% endfor %}
    {% do dbt_impact.fail(
        'impact_timezone is "' ~ name ~ '", which is not a time zone. Use a name such as Europe/Lisbon.'
    ) %}
{% endmacro %}


{# Every time that the package holds or stores is UTC without a zone, in whole seconds. #}
{% macro to_utc(moment) %}
    {% set moment = moment.astimezone(modules.pytz.utc) if moment.tzinfo else moment %}
    {{ return(moment.replace(tzinfo=none, microsecond=0)) }}
{% endmacro %}


{# A stored time as JSON carries it. #}
{% macro iso_time(moment) %}
    {{ return(dbt_impact.to_utc(moment).isoformat() ~ 'Z' if moment else none) }}
{% endmacro %}


{# A time from `iso_time` as a person reads it, in `impact_timezone`. #}
{% macro local_time(iso) %}
    {% set moment = modules.pytz.utc.localize(modules.datetime.datetime.fromisoformat(iso[:-1])) %}
    {{ return(moment.astimezone(dbt_impact.timezone()).strftime('%Y-%m-%d %H:%M %Z')) }}
{% endmacro %}


{# A typed date, or date and time, in UTC. Without an offset it is in `impact_timezone`. #}
{% macro read_time(value, label) %}
    {% set parts = modules.re.fullmatch(
        '(.+?)(?:[t, ]+([01]?\\d|2[0-3]):([0-5]\\d)(?::([0-5]\\d)(?:\\.\\d+)?)?'
        ~ ' *(z|utc|([+-])([01]\\d):?([0-5]\\d)?)?)?',
        value | string | trim | lower
    ) %}
    {% if value is number or not parts or ':' in parts.group(1) %}
        {% do dbt_impact.fail(
            label ~ ' is ' ~ value ~ ', which is not a date and time. Write it in quotes, with the'
            ~ ' date and a 24-hour clock: "2026-03-23 06:40". (YAML turns a bare 6:40 into 400.)'
        ) %}
    {% endif %}
    {% set day, hour, minute, second, zone, sign, zone_hours, zone_minutes = parts.groups() %}
    {% set reading = dbt_impact.read_date(day) %}
    {% if 'problem' in reading %}
        {% do dbt_impact.fail(label ~ ': ' ~ reading['problem']) %}
    {% endif %}

    {% set moment = modules.datetime.datetime.fromisoformat(reading['date']).replace(
        hour=hour | int, minute=minute | int, second=second | int
    ) %}
    {% if zone %}
        {% set offset = modules.datetime.timedelta(hours=zone_hours | int, minutes=zone_minutes | int) %}
        {{ return(moment + offset if sign == '-' else moment - offset) }}
    {% endif %}

    {% set local = dbt_impact.timezone() %}
    {% set summer = dbt_impact.to_utc(local.localize(moment, is_dst=true)) %}
    {% if summer != dbt_impact.to_utc(local.localize(moment, is_dst=false)) %}
        {% do dbt_impact.fail(
            label ~ ': ' ~ value ~ ' is ambiguous in ' ~ local.zone ~ ', whose clocks change then.'
            ~ ' Add an offset, such as +01:00.'
        ) %}
    {% endif %}
    {{ return(summer) }}
{% endmacro %}
