{#
    Run queries that each give one text value, on relations that may be broken or forbidden. Takes
    a list, and returns for each query its `result` or its `problem`. Jinja cannot catch an error,
    so each engine either traps it in SQL or looks before it reads.
#}
{% macro try_queries(queries) %}
    {{ return(adapter.dispatch('try_queries', 'dbt_impact')(queries) if queries else []) }}
{% endmacro %}

{% macro default__try_queries(queries) %}
    {% set query %}
        {% for query in queries %}
        select {{ loop.index }} as query_number, ({{ query }}) as result, {{ dbt_impact.null_as() }} as problem
        {{ 'union all' if not loop.last }}
        {% endfor %}
        order by query_number
    {% endset %}
    {{ return(dbt_impact.fetch_rows(query)) }}
{% endmacro %}


{# Whether `try_queries` survives a view that fails on one of its values, as a cast can. #}
{% macro traps_data_errors() %}
    {{ return(adapter.dispatch('traps_data_errors', 'dbt_impact')()) }}
{% endmacro %}

{% macro default__traps_data_errors() %}
    {{ return(false) }}
{% endmacro %}


{# Whether this connection is known to be unable to make a table beside `relation`. #}
{% macro can_only_read(relation) %}
    {{ return(adapter.dispatch('can_only_read', 'dbt_impact')(relation)) }}
{% endmacro %}

{% macro default__can_only_read(relation) %}
    {{ return(false) }}
{% endmacro %}


{# Whether a query is paid for by the bytes that it reads. #}
{% macro bills_for_scans() %}
    {{ return(adapter.dispatch('bills_for_scans', 'dbt_impact')()) }}
{% endmacro %}

{% macro default__bills_for_scans() %}
    {{ return(false) }}
{% endmacro %}


{#
    Run and commit an insert on which no build may fail. Returns why nothing was written, or none.
    Jinja cannot catch an error, so each engine either traps it in SQL or looks before it writes.
#}
{% macro insert_quietly(relation, columns, statement) %}
    {{ return(adapter.dispatch('insert_quietly', 'dbt_impact')(relation, columns, statement)) }}
{% endmacro %}

{% macro default__insert_quietly(relation, columns, statement) %}
    {% set present = adapter.get_columns_in_relation(relation) | map(attribute='name') | map('lower') | list %}
    {% set missing = columns | reject('in', present) | list %}
    {% if missing %}
        {{ return('it has no column ' ~ missing | join(' or ')) }}
    {% endif %}
    {% do dbt_impact.run_statement(statement) %}
    {% do adapter.commit() %}
    {{ return(none) }}
{% endmacro %}
