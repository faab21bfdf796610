{# Why a statement cannot run, or none. `explain` returns the error that running it would raise. #}
{% macro spark_planning_problem(statement) %}
    {% set plan = run_query('explain ' ~ statement).columns[0].values() | select | join('\n') | trim %}
    {% if plan.startswith('== Physical Plan ==') and 'Exception' not in plan.split('\n')[1] %}
        {{ return(none) }}
    {% endif %}
    {% set cause = modules.re.sub('^(== Physical Plan ==|Error occurred during query planning:)\\s*', '', plan) %}
    {{ return(cause.split('\n')[0] or 'it cannot be planned') }}
{% endmacro %}


{# Planning finds a view whose table is gone. Only a list that holds such a query, or outgrows a statement, is split. #}
{% macro spark_try_queries(queries) %}
    {% set selects = [] %}
    {% for query in queries %}
        {% do selects.append('select ' ~ loop.index ~ ' as query_number, * from (' ~ query ~ ') as tried (result)') %}
    {% endfor %}
    {% set query = 'select result, null as problem from (' ~ selects | join('\nunion all ')
        ~ ') as results order by query_number' %}
    {% set is_too_long = query | length > dbt_impact.sql_dialect()['load_limits']['characters'] %}
    {% set problem = (is_too_long and queries | length > 1) or dbt_impact.spark_planning_problem(query) %}
    {% if not problem %}
        {{ return(dbt_impact.fetch_rows(query)) }}
    {% elif queries | length == 1 %}
        {{ return([{'result': none, 'problem': problem}]) }}
    {% endif %}
    {% set half = queries | length // 2 %}
    {{ return(dbt_impact.spark_try_queries(queries[:half]) + dbt_impact.spark_try_queries(queries[half:])) }}
{% endmacro %}
