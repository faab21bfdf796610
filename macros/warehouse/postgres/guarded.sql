{#
    Each query is rolled back, which frees its locks for a build that runs meanwhile. The message
    of a data error would quote a value, so only its code is kept.
#}
{% macro postgres_try_queries(queries) %}
    {% set block %}
        declare
            query text;
            result text;
            outcomes jsonb := '[]';
        begin
            set local lock_timeout = '10s';
            foreach query in array array[{{ dbt_impact.sql_literals(queries) | join(', ') }}] loop
                begin
                    execute query into result;
                    outcomes := outcomes || jsonb_build_object('result', result, 'problem', null);
                    raise sqlstate 'IMP00';
                exception when sqlstate 'IMP00' then
                    null;
                when others then
                    outcomes := outcomes || jsonb_build_object('result', null, 'problem', case
                        when sqlstate like '22%' then 'a value in it causes error ' || sqlstate else sqlerrm
                    end);
                end;
            end loop;
            perform set_config('dbt_impact.outcomes', cast(outcomes as text), false);
        end
    {% endset %}
    {{ return(fromjson(dbt_impact.fetch_rows(
        'do ' ~ dbt_impact.sql_literal(block) ~ "; select current_setting('dbt_impact.outcomes') as outcomes"
    )[0]['outcomes'])) }}
{% endmacro %}


{# The timeout covers a refresh or a person holding a lock. #}
{% macro postgres_insert_quietly(relation, columns, statement) %}
    {% set block %}
        begin
            set local lock_timeout = '10s';
            {{ statement }};
            perform set_config('dbt_impact.problem', '', false);
        exception when others or query_canceled then
            perform set_config('dbt_impact.problem', sqlerrm, false);
        end
    {% endset %}
    {% do dbt_impact.run_statement('do ' ~ dbt_impact.sql_literal(block)) %}
    {% set problem = dbt_impact.fetch_rows("select current_setting('dbt_impact.problem') as problem")[0]['problem'] %}
    {% do adapter.commit() %}
    {{ return(problem or none) }}
{% endmacro %}
