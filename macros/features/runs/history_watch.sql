{#
    Silence in the log means "no" only for an asset whose login the log has shown reading each of
    its affected parents. A misspelt login is silent too, and so is one that reads through a view
    that nobody registered. Nor is the log silent if one of its `reads` lacks the table or the user.
#}
{% macro add_history_watches(registry, hits, evidence, source, live, reads, since) %}
    {% set history = dbt_impact.registry_table(registry, 'impact_history') %}
    {% set query %}
        select distinct logins.asset_id, reads.asset_id as read_asset_id
        from ({{ dbt_impact.reading_logins(dbt_impact.registry_table(registry, 'impact_assets')) }}) as logins
        left join ({{ dbt_impact.remembered_reads(history) }}) as reads on logins.login = lower(reads.user_name)
        where logins.asset_id in {{ dbt_impact.literal_list(evidence | list) }}
    {% endset %}
    {% set seen = {} %}
    {% for row in dbt_impact.fetch_rows(query) %}
        {% do seen.setdefault(row['asset_id'], []).append(row['read_asset_id']) %}
    {% endfor %}

    {% set readers = set(reads | map(attribute='asset_id')) %}
    {% set blind = set(reads | rejectattr('read_asset_id') | map(attribute='asset_id')) %}
    {% set nameless = set(reads | selectattr('user_name', 'eq', dbt_impact.unknown_user()) | map(attribute='read_asset_id')) %}
    {% set spans = dbt_impact.history_spans(history, source, live, since) if seen else [] %}
    {# A log whose clock runs ahead seems to reach now, and dates its latest reads after now. #}
    {% set latest = [dbt_impact.as_of(), dbt_impact.to_utc(modules.datetime.datetime.now(modules.pytz.utc))] | max %}
    {% set is_ahead = spans | selectattr('until', 'gt', latest + modules.datetime.timedelta(minutes=5)) | list %}
    {% for hit in hits if not hit['materialization'] and hit['resource_type'] not in ('source', 'dataset') %}
        {% set own = evidence[hit['asset_id']] %}
        {% set unseen = hit['via'] | rejectattr('asset_id', 'in', seen.get(hit['asset_id'], [])) | list %}
        {% if hit['asset_id'] not in seen %}
            {% do own.update(advice='Nothing records its runs. Give it a reads_as, for query history.') %}
        {% elif unseen %}
            {% do own.update(advice='No query history shows its login reading ' ~ unseen[0]['name'] ~ ', ever.') %}
        {% elif live['malformed_rows'] %}
            {% do own.update(advice='Query history shows no read, but some of its rows cannot be read.') %}
        {% elif is_ahead %}
            {% do own.update(advice='Query history shows no read, but has times in the future. Are they in UTC?') %}
        {% elif source and not source['has_users'] %}
            {% do own.update(advice='Query history shows no read, but it records no logins.') %}
        {% elif source and source['partial'] %}
            {% do own.update(advice='Query history shows no read, but it has only some statements.') %}
        {% elif hit['asset_id'] in blind %}
            {% do own.update(advice='Query history has a query by its login, but not what that read.') %}
        {% elif hit['via'] | selectattr('asset_id', 'in', nameless) | list %}
            {% do own.update(advice='Query history has a read of its input, but not by whom.') %}
        {% else %}
            {# If it was due in a lull, a log that missed it would look no different from one in which it did not run. #}
            {% for span in spans if not (span['is_lull'] and own['cron']
                and (dbt_impact.cron_due(own['cron'], [span['from'], since] | max) or dbt_impact.end_of_time()) < [span['until'], dbt_impact.as_of()] | min) %}
                {% set is_quiet = 'why' in span and span['from'] < span['until'] and hit['asset_id'] not in readers %}
                {% do own['watches'].append(dict(span, why=span['why'] ~ '. Until then it shows no read') if is_quiet else span) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The stretches in which the log is known to be whole. #}
{% macro history_spans(history, source, live, since) %}
    {% set progress = dbt_impact.fetch_rows(
        'select grain, first_at, last_at from ' ~ history ~ " where grain in ('scan', 'hole') and first_at is not null order by 1, 2"
    ) %}
    {% set spans = dbt_impact.scanned_spans(progress, source, live) %}
    {% set is_native = source['is_native'] if source else spans | length > 0 %}
    {{ return(spans if is_native else spans + dbt_impact.unbroken_spans(history, source, since)) }}
{% endmacro %}


{# A warehouse's own log covers what was read of it, less its holes, and never the minutes of its delay. #}
{% macro scanned_spans(rows, source, live) %}
    {% set spans = [] %}
    {% for scan in rows | selectattr('grain', 'eq', 'scan') %}
        {% do spans.append({'evidence': 'history', 'from': scan['first_at'], 'until': scan['last_at']}) %}
        {% for hole in rows | selectattr('grain', 'eq', 'hole') | selectattr('last_at', 'gt', scan['first_at']) %}
            {% do spans[-1].update(until=hole['first_at']) %}
            {% do spans.append({'evidence': 'history', 'from': hole['last_at'], 'until': scan['last_at']}) %}
        {% endfor %}
    {% endfor %}
    {% if source and source['is_native'] and live['window_start'] %}
        {% set until = [source['ends_at'], live['window_end'] if source['delay_minutes']] | select | min %}
        {% do spans.insert(0, {
            'evidence': 'history', 'from': [source['starts_at'], until] | min, 'until': until,
            'why': ', as a query may take ' ~ dbt_impact.count_text(source['delay_minutes'], 'minute') ~ ' to show',
        }) %}
    {% endif %}
    {{ return(spans) }}
{% endmacro %}
