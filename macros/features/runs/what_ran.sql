{#
    Say of each hit whether it already ran on bad data. Order counts, so badness spreads along the
    walk's steps in time. Each asset has three moments, any of which may be never:
      maybe   from when nothing shows that it is clean
      likely  from when it is bad, if the schedules were kept
      surely  from when evidence shows that it is bad
    "No" needs `maybe` to be never. Moments only move earlier, so a cycle settles by itself.
#}
{% macro add_what_ran(registry, subjects, hits, since, change) %}
    {% set never = dbt_impact.end_of_time() %}
    {% set jobs = hits | selectattr('resource_type', 'in', ['job', 'registered']) | rejectattr('asset_type', 'in', ['table', 'view']) %}
    {% set scene = {'now': dbt_impact.as_of(), 'writers': set(jobs | map(attribute='asset_id'))} %}

    {% set moments, parents, children, pending = {}, {}, {}, {} %}
    {% for hit in hits %}
        {% set steps = hit['via'] if change == 'drop' else hit['via'] | rejectattr('effect', 'eq', 'mention') | list %}
        {% do parents.update({hit['asset_id']: steps | unique(case_sensitive=true, attribute='asset_id') | list}) %}
        {% for step in parents[hit['asset_id']] %}
            {% do children.setdefault(step['asset_id'], []).append(hit) %}
            {# Of a parent that is not among the hits, nothing is known. #}
            {% do moments.setdefault(step['asset_id'], {'maybe': since, 'likely': never, 'surely': never}) %}
        {% endfor %}
        {% do moments.update({hit['asset_id']: {'maybe': never, 'likely': never, 'surely': never}}) %}
        {% do pending.update({hit['asset_id']: true}) %}
    {% endfor %}
    {% set broken = subjects | map(attribute='asset_id') | list %}
    {% for asset_id in broken %}
        {% do moments.update({asset_id: {'maybe': since, 'likely': since, 'surely': since}}) %}
    {% endfor %}

    {% set gathered = dbt_impact.gather_evidence(registry, hits, moments | list, since) %}
    {% set evidence, warnings = gathered['assets'], gathered['warnings'] %}
    {% set by_hops = hits | sort(attribute='hops') %}
    {% for round in range(hits | length + 2) if true in pending.values() %}
        {% for hit in by_hops if pending[hit['asset_id']] %}
            {% set asset_id = hit['asset_id'] %}
            {% set verdict = dbt_impact.judge_asset(hit, parents[asset_id], moments, evidence[asset_id], scene) %}
            {% do hit.update(verdict['keys']) %}
            {% do pending.update({asset_id: false}) %}
            {% if verdict['moments'] != moments[asset_id] and asset_id not in broken %}
                {% do moments.update({asset_id: verdict['moments']}) %}
                {% for child in children.get(asset_id, []) %}
                    {% do pending.update({child['asset_id']: true}) %}
                {% endfor %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% for hit in hits %}
        {% set own = evidence[hit['asset_id']] %}
        {% do hit.update(next_run_at=dbt_impact.iso_time(own['next_run_at'])) %}
        {% if own['schedule_problem'] %}
            {% do warnings.append(hit['name'] ~ ' has the schedule "' ~ hit['schedule'] ~ '", which ' ~ own['schedule_problem']) %}
        {% endif %}
    {% endfor %}
    {{ return({
        'warnings': warnings,
        'other_readers': dbt_impact.other_readers(gathered['strangers'], moments),
    }) }}
{% endmacro %}


{# Logins that read a table when it may have been bad, and that the registry does not know as its readers. #}
{% macro other_readers(reads, moments) %}
    {% set readers = {} %}
    {% for read in reads | sort(attribute='finished_at')
        if read['status'] != 'failed' and read['finished_at'] >= moments[read['read_asset_id']]['maybe'] %}
        {% do readers.setdefault(read['user_name'] | lower, read) %}
    {% endfor %}
    {% set rows = [] %}
    {% for read in readers.values() %}
        {% do rows.append({
            'user_name': read['user_name'],
            'read_asset_id': read['read_asset_id'],
            'read_at': dbt_impact.iso_time(read['finished_at']),
        }) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{% macro end_of_time() %}
    {{ return(modules.datetime.datetime(9000, 1, 1)) }}
{% endmacro %}
