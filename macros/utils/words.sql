{# "1 gap", "2 gaps" #}
{% macro count_text(number, noun, plural=none) %}
    {{ return(number ~ ' ' ~ (noun if number == 1 else plural or noun ~ 's')) }}
{% endmacro %}


{# "a, b and 3 more" #}
{% macro some_of(names, most) %}
    {% set rest = names | length - most %}
    {{ return(names[:most] | join(', ') ~ (' and ' ~ rest ~ ' more' if rest > 0 else '')) }}
{% endmacro %}


{# Users' text on one line, without the control characters that a terminal would obey. #}
{% macro one_line(text) %}
    {{ return(modules.re.sub('[\\x00-\\x1f\\x7f-\\x9f\u2028\u2029]+', ' ', '' if text is none else text | string)) }}
{% endmacro %}
