{#
    Silence in the log means "no" only for an asset whose login the log has shown reading each of
    its affected parents. A misspelt login is silent too, and so is one that reads through a view
    that nobody registered.
#}
{% macro add_history_watches(registry, hits, evidence, source, live) %}
    {% set history = dbt_impact.registry_table(registry, 'impact_history') %}
    {% set query %}
        select distinct logins.asset_id, reads.asset_id as read_asset_id
        from ({{ dbt_impact.reading_logins(dbt_impact.registry_table(registry, 'impact_assets')) }}) as logins
        left join ({{ dbt_impact.remembered_reads(history) }}) as reads on logins.login = lower(reads.user_name)
        where logins.asset_id in {{ dbt_impact.literal_list(evidence | list) }}
    {% endset %}
    {% set seen = {} %}
    {% for row in dbt_impact.fetch(query) %}
        {% do seen.setdefault(row['asset_id'], []).append(row['read_asset_id']) %}
    {% endfor %}

    {% set spans = dbt_impact.history_spans(history, source) if seen else [] %}
    {# A log whose clock runs ahead seems to reach now, and dates its latest reads after now. #}
    {% set latest = [dbt_impact.now(), dbt_impact.to_utc(modules.datetime.datetime.now(modules.pytz.utc))] | max %}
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
        {% elif source and source.get('is_partial') %}
            {% do own.update(advice='Query history shows no read, but the server logs only some statements.') %}
        {% else %}
            {% do own['watches'].extend(spans) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#
    The stretches that the remembered log and the live one cover. A day without any statement is a
    hole. The live one is not cut at now: a later statement is what shows that the log reaches it.
#}
{% macro history_spans(history, source) %}
    {% set query %}
        select false as is_live, first_at, last_at from {{ history }} where grain = 'log' and first_at is not null
        {% if source %}
        union all
        select true as is_live, min(started_at) as first_at, max(started_at) as last_at
        from ({{ source['rows'] }}) as all_rows
        where started_at is not null
        group by cast(started_at as date)
        {% endif %}
        order by 1, 2
    {% endset %}
    {% set spans = [] %}
    {% for day in dbt_impact.fetch(query) %}
        {% if not loop.changed(day['is_live']) and (day['first_at'].date() - spans[-1]['until'].date()).days <= 1 %}
            {% do spans[-1].update(until=[spans[-1]['until'], day['last_at']] | max) %}
        {% else %}
            {% do spans.append({'evidence': 'history', 'from': day['first_at'], 'until': day['last_at']}) %}
        {% endif %}
    {% endfor %}
    {{ return(spans) }}
{% endmacro %}
