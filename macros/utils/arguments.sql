{# `--args` is YAML, which turns 007 into 7 and no into false before a macro sees them. #}
{% macro text_argument(name, value, required=false) %}
    {% if value is none or (value is string and not value | trim) %}
        {% if required %}
            {% do dbt_impact.raise_error(name ~ " is required, as in --args '{" ~ name ~ ": ...}'.") %}
        {% endif %}
        {{ return(none) }}
    {% endif %}
    {% if value is not string %}
        {% set type = 'a boolean' if value is boolean else 'a number' if value is number
            else 'a mapping' if value is mapping else 'a list' if value is sequence else 'a date' %}
        {% do dbt_impact.raise_error(
            'YAML read ' ~ name ~ ' as ' ~ type ~ ' (' ~ value ~ '), not as text. Quote it: '
            ~ "--args '{" ~ name ~ ': "..."}' ~ "'"
        ) %}
    {% endif %}
    {{ return(value | trim) }}
{% endmacro %}


{# One column or a list of them. None, or `*`, is the whole table. #}
{% macro column_argument(value) %}
    {% set names = [] %}
    {% for item in (value if value is sequence and value is not string and value is not mapping else [value]) %}
        {% do names.append(dbt_impact.text_argument('column', item)) %}
    {% endfor %}
    {{ return([] if '*' in names or none in names else names | unique(case_sensitive=true) | list) }}
{% endmacro %}


{% macro choice_argument(name, value, choices) %}
    {% if value is none %}
        {{ return(none) }}
    {% elif value | string | trim | lower not in choices %}
        {% do dbt_impact.raise_error(name ~ ' is "' ~ value ~ '". Use one of: ' ~ choices | join(', ') ~ '.') %}
    {% endif %}
    {{ return(value | string | trim | lower) }}
{% endmacro %}


{% macro count_argument(name, value) %}
    {% if value is none %}
        {{ return(none) }}
    {% elif not modules.re.fullmatch('0*[1-9][0-9]{0,8}', value | string | trim) %}
        {% do dbt_impact.raise_error(name ~ ' is "' ~ value ~ '". Use a whole number, 1 or more.') %}
    {% endif %}
    {{ return(value | int) }}
{% endmacro %}


{% macro flag_argument(name, value) %}
    {{ return(dbt_impact.choice_argument(name, value, ['true', 'false', 'yes', 'no']) in ('true', 'yes')) }}
{% endmacro %}


{# A misspelt argument must not pass for an absent one: `colum: x` would ask about the table. #}
{% macro refuse_other_arguments(operation, others, known) %}
    {% if others %}
        {% do dbt_impact.raise_error(
            operation ~ ' has no argument ' ~ others | join(' or ') ~ '. It takes: '
            ~ (known + ['format']) | join(', ') ~ '. (YAML needs a space after each colon.)'
        ) %}
    {% endif %}
{% endmacro %}


{# What the command `dbt-impact` asks. It can outgrow a command line, so it comes in parts, in the environment. #}
{% macro command_questions(parts) %}
    {% set text = [] %}
    {% for number in range(parts) %}
        {% do text.append(env_var('DBT_IMPACT_QUESTIONS_' ~ number)) %}
    {% endfor %}
    {{ return(fromjson(text | join)) }}
{% endmacro %}
