{#
    What is known since a moment, in a fixed number of statements. `strangers` are the reads of
    `tables` by logins not known to read them, and `assets` gives each hit its:
      runs     those that had not ended by then
      watches  the spans in which a run would have been seen, so that silence means "no"
      cron     its schedule, if it has one that can be read
#}
{% macro gather_evidence(registry, hits, tables, since) %}
    {% set warnings, strangers = [], [] %}
    {% set now = dbt_impact.as_of() %}
    {% set evidence, schedules = {}, {none: {}} %}
    {% for hit in hits %}
        {% if hit['schedule'] not in schedules %}
            {% do schedules.update({hit['schedule']: dbt_impact.schedule_evidence(hit['schedule'], now)}) %}
        {% endif %}
        {% do evidence.update({hit['asset_id']: dict(
            schedules[hit['schedule']], runs=[], watches=[], advice='Nothing records its runs.'
        )}) %}
    {% endfor %}

    {% do dbt_impact.add_hook_watches(registry, hits, since, evidence) %}
    {% do dbt_impact.add_event_watches(registry, evidence) %}
    {% set runs = dbt_impact.recorded_runs(registry, evidence | list, since)
        + dbt_impact.history_runs(registry, hits, tables, since, evidence, dbt_impact.live_history(warnings, since)) %}
    {# In a replay, what happened after `impact_as_of` has not happened yet. #}
    {% set is_replay = dbt_impact.get_var('impact_as_of') is not none %}
    {% for run in runs if not (is_replay and run['started_at'] > now) %}
        {% do (evidence[run['asset_id']]['runs'] if run['asset_id'] else strangers).append(run) %}
    {% endfor %}
    {{ return({'assets': evidence, 'strangers': strangers, 'warnings': warnings}) }}
{% endmacro %}


{# The log as it is now, if it has times. On a laptop it is often not there, which stops no answer. #}
{% macro live_history(warnings, since) %}
    {% set problems = [] %}
    {% set source = dbt_impact.history_source(problems, since) %}
    {% for problem in problems %}
        {% do warnings.append('Here query history ends at the last refresh: ' ~ problem) %}
    {% endfor %}
    {{ return(source if source and source['has_times'] else none) }}
{% endmacro %}


{% macro recorded_runs(registry, asset_ids, since) %}
    {% set query %}
        select asset_id, evidence, status, started_at, finished_at
        from {{ dbt_impact.registry_table(registry, 'impact_runs') }}
        where evidence in ('dbt', 'openlineage')
            and status != 'held'
            and (finished_at is null or finished_at >= {{ dbt_impact.timestamp_literal(since) }})
            and asset_id in {{ dbt_impact.literal_list(asset_ids) }}
        order by started_at, evidence
    {% endset %}
    {{ return(dbt_impact.fetch_rows(query)) }}
{% endmacro %}


{#
    Events watch an asset from its first run to the last event that a refresh has read from any job.
    One dated after that refresh shows only a wrong clock. A malformed event may be any job's run.
#}
{% macro add_event_watches(registry, evidence) %}
    {% set query %}
        select runs.asset_id, min(runs.started_at) as first_run_at, max(events.last_event_at) as last_event_at
        from {{ dbt_impact.registry_table(registry, 'impact_runs') }} as runs
        cross join (
            select max(event_at) as last_event_at, count(problem) as problems
            from {{ dbt_impact.registry_table(registry, 'stg_impact_events') }}
        ) as events
        where runs.evidence = 'openlineage' and events.problems = 0
        group by runs.asset_id
    {% endset %}
    {% for row in dbt_impact.fetch_rows(query) if row['asset_id'] in evidence %}
        {% set until = [row['last_event_at'] or row['first_run_at'], registry['refreshed_at']] | min %}
        {% do evidence[row['asset_id']]['watches'].append({'evidence': 'openlineage', 'from': row['first_run_at'], 'until': until}) %}
    {% endfor %}
{% endmacro %}


{% macro schedule_evidence(line, now) %}
    {% set cron = dbt_impact.read_cron(line) %}
    {% if 'problem' in cron %}
        {{ return({'schedule_problem': dbt_impact.cron_advice(cron['problem'])}) }}
    {% endif %}
    {{ return({'cron': cron, 'next_run_at': dbt_impact.cron_due(cron, now + modules.datetime.timedelta(seconds=1))}) }}
{% endmacro %}
