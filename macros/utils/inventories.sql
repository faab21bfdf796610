{#
    The dates in `impact_inventories`, by name. A date in the future is left out, so that it shows as a gap.
    Tomorrow's still counts, since a person's time zone may be a day ahead of UTC.
#}
{% macro inventory_dates() %}
    {% set given, dates = dbt_impact.get_var('impact_inventories'), {} %}
    {% if given is not mapping or given | reject('in', ['exports', 'bi', 'history']) | list %}
        {% do dbt_impact.raise_error(
            'impact_inventories is ' ~ given ~ '. Write it as {exports: YYYY-MM-DD, bi: YYYY-MM-DD}.'
        ) %}
    {% endif %}
    {% for name in ['exports', 'bi', 'history'] if given.get(name) %}
        {% set reading = dbt_impact.read_date(given[name]) %}
        {% if 'problem' in reading %}
            {% do dbt_impact.raise_error('impact_inventories, ' ~ name ~ ': the date ' ~ reading['problem']) %}
        {% endif %}
        {% set day = modules.datetime.date.fromisoformat(reading['date']) %}
        {% do dates.update({name: day}) if day <= (dbt_impact.as_of() + modules.datetime.timedelta(days=1)).date() %}
    {% endfor %}
    {{ return(dates) }}
{% endmacro %}


{# A sentence for each inventory that was confirmed too long ago to retire anything on. #}
{% macro stale_inventories() %}
    {% set days = dbt_impact.days_setting('impact_inventory_days') %}
    {% set sentences = [] %}
    {% for name, date in dbt_impact.inventory_dates().items() if (dbt_impact.as_of().date() - date).days > days %}
        {% do sentences.append(
            'impact_inventories.' ~ name ~ ' was confirmed on ' ~ date ~ ', over ' ~ days ~ ' days ago.'
            ~ ' Check that list again, and set the date.'
        ) %}
    {% endfor %}
    {{ return(sentences) }}
{% endmacro %}
