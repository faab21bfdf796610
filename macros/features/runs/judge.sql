{#
    One asset's `moments` (see what_ran.sql) from those of its parents, and the `keys` that its row
    in an answer gains. Each finding below is a reason to think it bad; the strongest is reported.
#}
{% macro judge_asset(hit, parents, moments, evidence, scene) %}
    {% set never = dbt_impact.end_of_time() %}
    {% set input = dbt_impact.earliest_moments(parents, moments) %}
    {% set is_table = hit['resource_type'] in ('model', 'seed', 'snapshot', 'source', 'dataset') %}
    {% set writers = parents | selectattr('asset_id', 'in', scene['writers'] if is_table else []) | list %}
    {# dbt declares no parent of a source but another node on its table. #}
    {% set same_tables = parents | selectattr('derivation', 'eq', 'declared') | list if hit['resource_type'] == 'source' %}

    {% set findings = [] %}
    {% if input['maybe'] == never %}
        {# Its parents are good, so only a read that the registry does not know of can be bad. #}
        {% set new_reads = evidence['runs'] | selectattr('is_new') | rejectattr('is_shared') %}
        {% do findings.extend(dbt_impact.run_findings(new_reads, parents, moments, input, scene)) %}
    {% elif hit['materialization'] in ('view', 'ephemeral') or hit['asset_type'] in ('view', 'sql function', 'semantic_model', 'metric') %}
        {% do findings.extend(dbt_impact.passed_on(input, 'view', 'It stores nothing, so it shows what its parents hold.')) %}
    {% elif same_tables %}
        {% do findings.extend(dbt_impact.passed_on(input, 'lineage', 'It is the same table as ' ~ same_tables[0]['name'] ~ '.')) %}
    {% elif writers != parents or hit['materialization'] %}
        {% do findings.extend(dbt_impact.run_findings(evidence['runs'], parents, moments, input, scene)) %}
        {% do findings.extend(dbt_impact.unwatched_findings(evidence, input, scene)) %}
    {% endif %}
    {% if writers %}
        {% do findings.extend(dbt_impact.passed_on(
            dbt_impact.earliest_moments(writers, moments), 'lineage', 'It is written by ' ~ writers | join(', ', 'name') ~ '.'
        )) %}
    {% endif %}

    {% set own, strongest = {}, [] %}
    {% for level, weaker in [('surely', []), ('likely', ['surely']), ('maybe', ['surely', 'likely'])] %}
        {% do own.update({level: findings | selectattr('level', 'in', [level] + weaker)
            | map(attribute='maybe_at' if level == 'maybe' else 'bad_at') | min | default(never)}) %}
        {% do strongest.extend(findings | selectattr('level', 'eq', level) | sort(attribute='is_absence,ran_at')) %}
    {% endfor %}
    {{ return({
        'moments': own,
        'keys': dbt_impact.finding_keys(hit, strongest[0]) if strongest
            else dbt_impact.clean_keys(parents, evidence, input),
    }) }}
{% endmacro %}


{% macro earliest_moments(assets, moments) %}
    {% set never = dbt_impact.end_of_time() %}
    {% set earliest = {'maybe': never, 'likely': never, 'surely': never} %}
    {% for asset in assets %}
        {% for level, moment in moments[asset['asset_id']].items() if moment < earliest[level] %}
            {% do earliest.update({level: moment}) %}
        {% endfor %}
    {% endfor %}
    {{ return(earliest) }}
{% endmacro %}


{# The asset may be bad from `maybe_at`, and at this `level` it is bad from `bad_at`. #}
{% macro run_finding(level, evidence, detail, ran_at, maybe_at=none, bad_at=none, is_absence=false) %}
    {{ return({
        'level': level, 'evidence': evidence, 'detail': detail, 'ran_at': ran_at,
        'maybe_at': maybe_at or ran_at, 'bad_at': bad_at or ran_at, 'is_absence': is_absence,
    }) }}
{% endmacro %}


{% macro passed_on(input, evidence, detail) %}
    {% set findings = [] %}
    {% for level, moment in input.items() if moment != dbt_impact.end_of_time() %}
        {% do findings.append(dbt_impact.run_finding(level, evidence, detail, moment)) %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}


{# The first run of each kind that had not ended when what it reads may have gone bad. #}
{% macro run_findings(runs, parents, moments, input, scene) %}
    {% set parent_ids = parents | map(attribute='asset_id') | list %}
    {% set findings = {} %}
    {% for run in runs %}
        {% set read = moments.get(run['read_asset_id']) if run['read_asset_id'] else input %}
        {% set finished_at = run['finished_at'] or [scene['now'], run['started_at']] | max %}
        {% if read and finished_at >= read['maybe'] %}
            {% set doubt = 'shared' if run['is_shared']
                else run['status'] if run['status'] in ('failed', 'forgotten')
                else 'other' if run['read_asset_id'] and run['read_asset_id'] not in parent_ids
                else 'overlap' if run['started_at'] < read['maybe']
                else 'parent' if run['started_at'] < read['likely'] %}
            {% set level = 'maybe' if doubt else 'surely' if run['started_at'] >= read['surely'] else 'likely' %}
            {% set maybe_at = [run['started_at'], read['maybe']] | max %}
            {% set best = findings.get(level) %}
            {% if not best or maybe_at < best['maybe_at'] %}
                {% do findings.update({level: dict(
                    dbt_impact.run_finding(level, run['evidence'], none, run['started_at'], maybe_at, finished_at),
                    status=run['status'], doubt=doubt or none,
                )}) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(findings.values() | list) }}
{% endmacro %}


{# The first moment from `moment` on that no evidence covers, or none if they reach to now. #}
{% macro first_unwatched(watches, moment, now) %}
    {% set reached = namespace(moment=moment, is_covered=false) %}
    {% for watch in watches | sort(attribute='from') if watch['from'] <= reached.moment <= watch['until'] %}
        {% set reached.moment = watch['until'] %}
        {% set reached.is_covered = true %}
    {% endfor %}
    {{ return(none if reached.is_covered and reached.moment >= now else reached.moment) }}
{% endmacro %}


{# Where the evidence is silent the asset may have run, and if it was due then, it likely did. #}
{% macro unwatched_findings(evidence, input, scene) %}
    {% set watches, now = evidence['watches'], scene['now'] %}
    {% set blind = dbt_impact.first_unwatched(watches, input['maybe'], now) %}
    {% if blind is none %}
        {{ return([]) }}
    {% endif %}

    {% set detail = dbt_impact.unwatched_text(watches, blind) or evidence['advice'] %}

    {% set findings = [] %}
    {% if evidence['cron'] and input['likely'] != dbt_impact.end_of_time() %}
        {% set next = namespace(moment=input['likely']) %}
        {% for attempt in range(watches | length + 1) if next.moment and not findings %}
            {% set due = dbt_impact.cron_due(evidence['cron'], next.moment) %}
            {% set unwatched = dbt_impact.first_unwatched(watches, due, now) if due and due <= now else none %}
            {% set next.moment = unwatched %}
            {% if unwatched and unwatched == due %}
                {% do findings.append(dbt_impact.run_finding('likely', 'schedule', 'An estimate: it was due then. ' ~ detail, due)) %}
            {% endif %}
        {% endfor %}
        {% set detail = detail if findings else detail ~ ' Its schedule suggests no run.' %}
    {% endif %}
    {{ return(findings + [dbt_impact.run_finding('maybe', none, detail, blind, is_absence=true)]) }}
{% endmacro %}
