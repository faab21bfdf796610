{#
    BigQuery plans a CTE again for each of its readers, and gives up with "query is too complex".
    The stages are temporary tables of one script, so they cost no round trip.
#}
{% macro bigquery__plannable(sql) %}
    {% set staged = dbt_impact.staged_ctes(sql) %}
    {% set script = [] %}
    {% for table, query in staged['stages'].items() %}
        {% do script.append('create temp table ' ~ table ~ ' as\n' ~ query ~ '\n;\n') %}
    {% endfor %}
    {{ return({'sql': script | join ~ staged['sql'], 'scratch': []}) }}
{% endmacro %}
