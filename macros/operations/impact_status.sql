{% macro impact_status(asset=none, format=none) %}
    {% do dbt_impact.print_answer('impact_status', format, {'asset': asset}, kwargs,
        find=dbt_impact.impact_status_answer, layout=dbt_impact.impact_status_blocks) %}
{% endmacro %}


{% macro impact_status_answer(registry, asset=none) %}
    {% set asked = dbt_impact.find_status_asset(registry, asset) if asset is not none else none %}
    {% set log = dbt_impact.registry_table(registry, 'impact_incident_log') %}
    {% set query %}
        with {{ dbt_impact.status_ctes(log, dbt_impact.now_literal()) }}

        select
            statuses.asset_id, statuses.name, statuses.status, statuses.banner_text, statuses.since,
            statuses.incident_ids, assets.audience, assets.owner
        from statuses
        left join {{ dbt_impact.registry_table(registry, 'impact_assets') }} as assets
            on statuses.asset_id = assets.asset_id
        {{ 'where statuses.asset_id = ' ~ dbt_impact.sql_literal(asked['asset_id']) if asked }}
        order by statuses.status desc, coalesce(assets.audience_rank, 0), lower(statuses.name), statuses.asset_id
    {% endset %}
    {% set assets = dbt_impact.fetch_rows(query) %}
    {% for row in assets %}
        {% do row.update(since=dbt_impact.iso_time(row['since']), incident_ids=row['incident_ids'].split(';')) %}
    {% endfor %}

    {% set own = assets[0] if assets else {'status': 'ok', 'incident_ids': []} %}
    {{ return({
        'asset': asked['name'] if asked else none,
        'status': own['status'] if asked else none,
        'incidents': dbt_impact.find_incidents(
            log, 'incident_id in ' ~ dbt_impact.literal_list(own['incident_ids']) if asked else 'resolved_at is null'
        ),
        'assets': assets,
        'gaps': [],
    }) }}
{% endmacro %}
