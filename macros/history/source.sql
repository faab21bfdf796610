{#
    The configured log, or none when there is none or dbt is only parsing or compiling:
      name       how figures and errors refer to it
      has_times  false for statistics that only count calls
      has_users  false for an engine that records no login
      is_partial true where the server is set to log only some statements
      rows       a select of started_at (UTC), user_name, query_text, query_id, role_name,
                 user_type, client, is_failed and calls
    A log that cannot be read is an error, unless the caller passes a list to take the message.
#}
{% macro history_source(problems=none) %}
    {% set is_reading = dbt_impact.is_building() or (execute and flags.WHICH == 'run-operation') %}
    {% set is_warehouse = dbt_impact.setting('impact_history_input') | string | lower == 'warehouse' %}
    {% set relation = none if is_warehouse else dbt_impact.input_relation('impact_history_input') %}
    {% if not is_reading or (relation is none and not is_warehouse) %}
        {{ return(none) }}
    {% endif %}

    {% set source = dbt_impact.warehouse_log() if is_warehouse else dbt_impact.input_log(relation) %}
    {% if 'problem' not in source %}
        {{ return(source) }}
    {% elif problems is none %}
        {% do dbt_impact.fail(source['problem']) %}
    {% endif %}
    {% do problems.append(source['problem']) %}
    {{ return(none) }}
{% endmacro %}


{% macro input_log(relation) %}
    {% set label = dbt_impact.input_label('impact_history_input') %}
    {% set access = dbt_impact.log_access(relation, label) %}
    {% if access %}
        {{ return(access) }}
    {% elif access is none %}
        {{ return(dbt_impact.unreadable_log(
            label, relation.render() ~ ' does not exist, or this role has no grant to see it',
            'Grant select on it, or build it with the registry: ' ~ dbt_impact.refresh_command() ~ '.'
        )) }}
    {% endif %}
    {% set required = ['started_at', 'user_name', 'query_text'] %}
    {% set optional = ['query_id', 'role_name', 'user_type', 'client', 'status'] %}
    {% set header = dbt_impact.match_header('impact_history_input', relation, required + optional, required) %}

    {% set cells = {} %}
    {% for name in required + optional %}
        {% do cells.update({
            name: dbt_impact.trimmed(adapter.quote(header[name].name)) if name in header else dbt_impact.null_as()
        }) %}
    {% endfor %}
    {# Padding does no harm to a query, and trimming a long text is slow. #}
    {% do cells.update(query_text='nullif(' ~ dbt_impact.as_type(adapter.quote(header['query_text'].name)) ~ ", '')") %}
    {% set started_at = adapter.quote(header['started_at'].name) %}
    {% set rows %}
        select
            {{ dbt_impact.log_time(started_at, header['started_at'].dtype) }} as started_at,
            {%- for name in required[1:] + optional[:-1] %}
            {{ cells[name] }} as {{ name }},
            {%- endfor %}
            coalesce({{ dbt_impact.regex_finds(
                'lower(' ~ cells['status'] ~ ')', '^(fail|error|cancel|abort|incident|false$)'
            ) }}, false) as is_failed,
            1 as calls
        from {{ relation.render() }}
        where {{ started_at }} is not null
            or {{ cells['user_name'] }} is not null
            or {{ cells['query_text'] }} is not null
    {% endset %}
    {{ return({
        'name': dbt_impact.setting('impact_history_input'), 'rows': rows, 'has_times': true, 'has_users': true,
    }) }}
{% endmacro %}


{# A log's rows up to now, with `is_malformed` on those that cannot be used. #}
{% macro log_rows(source) -%}
    select
        log_rows.*,
        cast(log_rows.started_at as date) as activity_date,
        log_rows.query_text is null
        {{ 'or log_rows.started_at is null' if source['has_times'] }}
        {{ 'or log_rows.user_name is null' if source['has_users'] }} as is_malformed
    from ({{ source['rows'] }}) as log_rows
    where log_rows.started_at is null or log_rows.started_at < {{
        dbt_impact.timestamp_literal(dbt_impact.now() + modules.datetime.timedelta(seconds=1))
    }}
{%- endmacro %}


{% macro unreadable_log(name, cause, fix) %}
    {{ return({'problem':
        'cannot read the query history in ' ~ name ~ ': ' ~ cause ~ '. ' ~ fix ~ ' Until then nothing can'
        ~ ' say who reads a table: impact_sweep, impact_readers, impact_usage, the unregistered readers in'
        ~ ' impact, what already ran and retirement all depend on it.'
    }) }}
{% endmacro %}


{% macro history_setup() %}
    {{ return(
        'Set impact_history_input to a seed, model or source with started_at, user_name and query_text,'
        ~ " or to `warehouse` for the engine's own log (docs/history.md in dbt_impact)."
    ) }}
{% endmacro %}
