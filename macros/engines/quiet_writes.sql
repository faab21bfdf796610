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
    {% do dbt_impact.run(statement) %}
    {% do adapter.commit() %}
    {{ return(none) }}
{% endmacro %}

{% macro duckdb__insert_quietly(relation, columns, statement) %}
    {% if dbt_impact.fetch(
        'select 1 as found from duckdb_databases() where readonly and database_name = ' ~ dbt_impact.literal(relation.database)
    ) %}
        {{ return('the database is read-only') }}
    {% endif %}
    {{ return(dbt_impact.default__insert_quietly(relation, columns, statement)) }}
{% endmacro %}

{# The timeout covers a refresh or a person holding a lock. #}
{% macro postgres__insert_quietly(relation, columns, statement) %}
    {% set block %}
        begin
            set local lock_timeout = '10s';
            {{ statement }};
            perform set_config('dbt_impact.problem', '', false);
        exception when others or query_canceled then
            perform set_config('dbt_impact.problem', sqlerrm, false);
        end
    {% endset %}
    {% do dbt_impact.run('do ' ~ dbt_impact.literal(block)) %}
    {% set problem = dbt_impact.fetch("select current_setting('dbt_impact.problem') as problem")[0]['problem'] %}
    {% do adapter.commit() %}
    {{ return(problem or none) }}
{% endmacro %}
