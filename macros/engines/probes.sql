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
    {{ return(dbt_impact.fetch(query)) }}
{% endmacro %}

{# Planning finds a view whose table or file is gone. Some sound plans cannot be written as JSON. #}
{% macro duckdb__try_queries(queries) %}
    {% set plans = dbt_impact.fetch(
        "select plan ->> 'error_type' as error_type, plan ->> 'error_message' as problem from ("
        ~ 'select json_serialize_plan(query) as plan, query_number from unnest(['
        ~ dbt_impact.literals(queries) | join(', ') ~ ']) with ordinality as queries (query, query_number)'
        ~ ') as plans order by query_number'
    ) %}
    {% set outcomes, sound = [], [] %}
    {% for query, plan in zip(queries, plans) %}
        {% set is_sound = plan['error_type'] in (none, 'not implemented', 'serialization') %}
        {% do outcomes.append({'result': none, 'problem': none if is_sound else plan['problem'].split('\n')[0]}) %}
        {% do sound.extend([query] if is_sound else []) %}
    {% endfor %}
    {% if sound %}
        {% set rows = dbt_impact.fetch('select unnest([(' ~ sound | join('), (') ~ ')]) as result') %}
        {% for outcome, row in zip(outcomes | rejectattr('problem') | list, rows) %}
            {% do outcome.update(row) %}
        {% endfor %}
    {% endif %}
    {{ return(outcomes) }}
{% endmacro %}

{#
    Each query is rolled back, which frees its locks for a build that runs meanwhile. The message
    of a data error would quote a value, so only its code is kept.
#}
{% macro postgres__try_queries(queries) %}
    {% set block %}
        declare
            query text;
            result text;
            outcomes jsonb := '[]';
        begin
            set local lock_timeout = '10s';
            foreach query in array array[{{ dbt_impact.literals(queries) | join(', ') }}] loop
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
    {{ return(fromjson(dbt_impact.fetch(
        'do ' ~ dbt_impact.literal(block) ~ "; select current_setting('dbt_impact.outcomes') as outcomes"
    )[0]['outcomes'])) }}
{% endmacro %}


{# Whether `try_queries` survives a view that fails on one of its values, as a cast can. #}
{% macro traps_data_errors() %}
    {{ return(adapter.dispatch('traps_data_errors', 'dbt_impact')()) }}
{% endmacro %}

{% macro default__traps_data_errors() %}
    {{ return(false) }}
{% endmacro %}

{% macro postgres__traps_data_errors() %}
    {{ return(true) }}
{% endmacro %}
