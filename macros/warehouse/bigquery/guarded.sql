{#
    A script runs its statements one after another, each as a job of its own. Mostly none fails, so
    a batch is first tried as one query. A query that fails is not billed.
#}
{% macro bigquery_try_queries(queries) %}
    {% set room = dbt_impact.sql_dialect()['load_limits']['characters'] // (queries | map('length') | max + 500) %}
    {% set outcomes = [] %}
    {% for batch in queries | batch([room or 1, 100] | min) %}
        {% set together = dbt_impact._bigquery_trapped([
            'select to_json_string([(' ~ batch | join('), (') ~ ')])'
        ])[0]['result'] if batch | length > 1 else none %}
        {% for result in fromjson(together or '[]') %}
            {% do outcomes.append({'result': result, 'problem': none}) %}
        {% else %}
            {% do outcomes.extend(dbt_impact._bigquery_trapped(batch)) %}
        {% endfor %}
    {% endfor %}
    {{ return(outcomes) }}
{% endmacro %}


{#
    One script traps the error of each query. The message of a data error would quote a value, so
    only those about names, grants and limits are kept.
#}
{% macro _bigquery_trapped(queries) %}
    {% set harmless = '(?:Access Denied|Not found|Unrecognized name|Cannot query over|Query exceeded limit)'
        ~ '[^\\n]{0,300}' %}
    {% set home = none if target.location else dbt_impact.bigquery_home() %}
    {% set script %}
        declare result string;
        declare outcomes array<struct<query_number int64, result string, problem string>> default [];
        {# Without a location in the profile, a script that names tables only in strings would run in the US. #}
        {% if home %}
        set result = (select max(table_name) from {{ home }}.INFORMATION_SCHEMA.TABLES where false);
        {% endif %}
        {% for query in dbt_impact.sql_literals(queries) %}
        begin
            execute immediate {{ query }} into result;
            set outcomes = outcomes || [({{ loop.index }}, result, cast(null as string))];
        exception when error then
            set outcomes = outcomes || [({{ loop.index }}, cast(null as string), coalesce(
                {{ dbt_impact.regex_group('@@error.message', harmless) }}, 'its SQL or a value in it causes an error'
            ))];
        end;
        {% endfor %}
        select outcome.result, outcome.problem from unnest(outcomes) as outcome order by outcome.query_number
    {% endset %}
    {{ return(dbt_impact.fetch_rows(script)) }}
{% endmacro %}


{% macro bigquery_insert_quietly(relation, columns, statement) %}
    {% set script %}
        declare problem string;
        begin
            {{ statement }};
        exception when error then
            set problem = @@error.message;
        end;
        select problem
    {% endset %}
    {{ return(dbt_impact.fetch_rows(script)[0]['problem']) }}
{% endmacro %}
