{# The hook watches the hits that only dbt rebuilds. #}
{% macro add_hook_watches(registry, hits, since, evidence) %}
    {% set built = hits | selectattr('resource_type', 'in', ['model', 'snapshot', 'seed']) | list %}
    {% if not built %}
        {{ return(none) }}
    {% endif %}
    {% set log = dbt_impact.registry_table(registry, 'impact_run_log') %}
    {% set watch = dbt_impact.hook_watch(registry, log, since) %}
    {% for hit in built %}
        {% set own = evidence[hit['asset_id']] %}
        {% if hit['materialization'] not in ('table', 'incremental', 'snapshot', 'seed') %}
            {% do own.update(advice='As a ' ~ hit['materialization'] ~ ' it may change without a dbt run.') %}
        {% elif 'advice' in watch %}
            {% do own.update(watch) %}
        {% else %}
            {# A run that was due since the last record may have come from a job that lacks the hooks. #}
            {% set due = dbt_impact.cron_due(own['cron'], watch['recorded_until']) if own['cron'] else none %}
            {% do own['watches'].append(dict(watch, until=due) if due and due < watch['until'] else watch) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#
    The time in which every dbt command has left a record, or else `advice`. Only `record_start` shows
    a command that is still running or was killed, so that time begins after the last command that
    lacks either hook. One that began over a day before `since` and never ended is taken to be dead.
#}
{% macro hook_watch(registry, log, since) %}
    {% set query %}
        with commands as (
            select
                min(started_at) as started_at,
                max(finished_at) as finished_at,
                max(case when status = 'started' then 1 else 0 end) = 1 as has_start
            from {{ log }}
            where asset_id is null
            group by invocation_id
        )

        select
            min(case when unwatched.last_at is null or started_at > unwatched.last_at then started_at end) as watched_since,
            max(finished_at) as last_finished_at,
            min(case
                when has_start and finished_at is null
                    and started_at >= {{ dbt_impact.timestamp_literal(dbt_impact.days_before(since, 1)) }}
                    then started_at
            end) as unfinished_since
        from commands
        cross join (select max(started_at) as last_at from commands where not has_start) as unwatched
    {% endset %}
    {% set span = dbt_impact.fetch_rows(query)[0] %}
    {% if not span['last_finished_at'] %}
        {{ return({'advice': 'Nothing records its runs. Add record_start to on-run-start and record_runs to on-run-end.'}) }}
    {% elif not span['watched_since'] %}
        {{ return({'advice': 'No run is on record, but one that is under way or was killed shows only with record_start in on-run-start.'}) }}
    {% endif %}

    {# A refresh_id is the real clock, in microseconds. #}
    {% set refreshed_at = modules.datetime.datetime(1970, 1, 1)
        + modules.datetime.timedelta(microseconds=registry['refresh_id'] | int) %}
    {% set ends = [{'until': dbt_impact.end_of_time()}] %}
    {% for macro, hook in [('record_runs', 'on-run-end'), ('record_start', 'on-run-start')] if not dbt_impact.has_hook(macro) %}
        {% do ends.append({'until': span['last_finished_at'], 'why': ': ' ~ macro ~ ' is not in ' ~ hook}) %}
    {% endfor %}
    {% if refreshed_at > span['last_finished_at'] %}
        {% do ends.append({'until': span['last_finished_at'], 'why': ': the hook did not record the last refresh'}) %}
    {% endif %}
    {% if span['unfinished_since'] %}
        {% do ends.append({'until': span['unfinished_since'], 'why': ', when a command began that has not ended'}) %}
    {% endif %}
    {{ return(dict(
        {'evidence': 'dbt', 'from': span['watched_since'], 'recorded_until': span['last_finished_at']},
        **(ends | min(attribute='until'))
    )) }}
{% endmacro %}


{% macro has_hook(macro) %}
    {{ return(execute and macro in graph.nodes.values() | selectattr('resource_type', 'eq', 'operation') | join(' ', 'raw_code')) }}
{% endmacro %}
