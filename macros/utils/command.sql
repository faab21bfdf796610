{# False while dbt only parses or compiles, or passes the package over, when the inputs need not exist. #}
{% macro is_building() %}
    {{ return(execute and flags.WHICH in ('build', 'run', 'retry') and not dbt_impact.is_passed_over()) }}
{% endmacro %}


{# Whether this command reads the warehouse: it builds, runs an operation, or shows or compiles this very model. #}
{% macro is_reading() %}
    {{ return(dbt_impact.is_building() or (execute and (
        flags.WHICH in ('run-operation', 'show')
        or (flags.WHICH == 'compile' and model['name'] in invocation_args_dict.get('select') | string)
    ))) }}
{% endmacro %}


{# `--empty` and `--sample` hide rows from the inputs, so nothing built from them is kept. #}
{% macro is_empty_or_sample() %}
    {{ return(true if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') else false) }}
{% endmacro %}
