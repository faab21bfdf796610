{#
    How a string literal spells what engines disagree on: `backslash`, `quote` and `newline`, and
    where they are special, `return` and `variable`, which is the `${` that Spark would fill in.
#}
{% macro string_escapes() %}
    {{ return(adapter.dispatch('string_escapes', 'dbt_impact')()) }}
{% endmacro %}

{% macro default__string_escapes() %}
    {{ return({'backslash': '\\', 'quote': "''", 'newline': '\n'}) }}
{% endmacro %}


{# Many values in one call, because a macro call costs far more than a filter, and a dispatch more still. #}
{% macro sql_literals(values) %}
    {% set values = values | list %}
    {% set escapes = dbt_impact.string_escapes() if modules.re.search("[\\\\'\n\r\x00]|[$][{]", values | join) else none %}
    {% set spelled = [] %}
    {% for value in values %}
        {% if value is none or value is undefined %}
            {% do spelled.append('null') %}
        {% elif value is boolean or value is number %}
            {% do spelled.append(value | string | lower) %}
        {% elif escapes %}
            {% do spelled.append("'" ~ value | string
                | replace('\\', escapes['backslash'])
                | replace("'", escapes['quote'])
                | replace('\n', escapes['newline'])
                | replace('\r', escapes['return'] or '\r')
                | replace('${', escapes['variable'] or '${')
                | replace('\x00', '\ufffd') ~ "'") %}
        {% else %}
            {% do spelled.append("'" ~ value ~ "'") %}
        {% endif %}
    {% endfor %}
    {{ return(spelled) }}
{% endmacro %}


{% macro sql_literal(value) %}
    {{ return(dbt_impact.sql_literals([value])[0]) }}
{% endmacro %}


{# The right side of an `in`. An empty list matches nothing. #}
{% macro literal_list(values) %}
    {{ return('(' ~ (dbt_impact.sql_literals(values) | join(', ') or dbt_impact.null_as()) ~ ')') }}
{% endmacro %}


{# `moment` is a datetime in UTC, or none. #}
{% macro timestamp_literal(moment) %}
    {% set text = moment.strftime('%Y-%m-%d %H:%M:%S.%f') if moment else none %}
    {{ return(dbt_impact.as_type(dbt_impact.sql_literal(text), 'timestamp')) }}
{% endmacro %}


{# A character takes at most four bytes, so these keep a statement under 1 MB. #}
{% macro load_limits() %}
    {{ return(adapter.dispatch('load_limits', 'dbt_impact')()) }}
{% endmacro %}

{% macro default__load_limits() %}
    {{ return({'rows': 5000, 'characters': 240000, 'description': 50000}) }}
{% endmacro %}
