{#
    Spark plans a CTE again for each of its readers, which can take minutes. A SQL warehouse runs
    one statement at a time, so the stages are scratch tables.
#}
{% macro spark__plannable(sql) %}
    {% set staged = dbt_impact.staged_ctes(sql, in_scratch=true) %}
    {% for table, query in staged['stages'].items() %}
        {% do run_query(dbt_impact.spark__create_table_statement(table, query)) %}
    {% endfor %}
    {{ return({'sql': staged['sql'], 'scratch': staged['stages'] | list}) }}
{% endmacro %}
