{% macro count_text(number, noun, plural=none) %}
    {{ return(number ~ ' ' ~ (noun if number == 1 else plural or noun ~ 's')) }}
{% endmacro %}


{% macro some_of(names, most) %}
    {{ return(names[:most] | join(', ') ~ (' and ' ~ (names | length - most) ~ ' more' if names | length > most else '')) }}
{% endmacro %}


{# Users' text on one line, without the control characters that a terminal would obey. #}
{% macro one_line(text) %}
    {{ return(modules.re.sub('[\\x00-\\x1f\\x7f-\\x9f\u2028\u2029]+', ' ', '' if text is none else text | string)) }}
{% endmacro %}


{# The agreed decision, or the policy's suggestion marked as one. #}
{% macro decision_text(asset) %}
    {% if asset['on_incident'] %}
        {{ return(asset['on_incident']) }}
    {% elif asset['suggested_on_incident'] %}
        {{ return(asset['suggested_on_incident'] ~ ' (suggested)') }}
    {% endif %}
    {{ return('-' if asset['audience'] == 'pipeline' else 'not agreed') }}
{% endmacro %}
