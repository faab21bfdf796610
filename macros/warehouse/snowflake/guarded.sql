{#
    Run statements in one round trip, and return for each its first value as `result`, or its
    `problem`, with `is_missing` for want of an object or a grant. The message of a data error
    would quote a value, so only its code is kept.
    The history lists each one apart, without dbt's comment, so each gets the package's own.
#}
{% macro snowflake_attempts(statements) %}
    {% set comment = ' /* {"app": "dbt", "connection_name": "macro_dbt_impact.attempt"} */' %}
    {% set marked = [] %}
    {% for statement in statements %}
        {% do marked.append(modules.re.sub('^\\s*\\w+', '\\g<0>' ~ comment, statement)) %}
    {% endfor %}
    {% set block %}
        declare
            attempts cursor for select column2 as sql_text from values
                {%- for statement in dbt_impact.sql_literals(marked) %}
                ({{ loop.index }}, {{ statement }}){{ ',' if not loop.last }}
                {%- endfor %}
                order by column1;
            outcomes array default array_construct();
        begin
            for attempt in attempts do
                begin
                    let statement_text varchar := attempt.sql_text;
                    let answer resultset := (execute immediate :statement_text);
                    let answer_rows cursor for answer;
                    let first_cell varchar := null;
                    open answer_rows;
                    fetch answer_rows into first_cell;
                    close answer_rows;
                    outcomes := array_append(outcomes, object_construct('result', first_cell));
                exception
                    when other then
                        outcomes := array_append(outcomes, object_construct('problem', sqlerrm, 'state', sqlstate));
                end;
            end for;
            return to_json(outcomes);
        end;
    {% endset %}
    {% set outcomes = [] %}
    {% for outcome in fromjson(run_query('execute immediate ' ~ dbt_impact.sql_literal(block)).rows[0][0]) %}
        {% set state = outcome.get('state', '') %}
        {% do outcomes.append({
            'result': outcome.get('result'),
            'problem': 'a value in it causes error ' ~ state if state.startswith('22')
                else outcome.get('problem', '').split() | join(' ') or none,
            'is_missing': state in ('02000', '42S02', '42501'),
        }) %}
    {% endfor %}
    {{ return(outcomes) }}
{% endmacro %}
