{% macro impact_status(asset=none, format=none) %}
    {% do dbt_impact.print_answer('impact_status', format, {'asset': asset}, kwargs) %}
{% endmacro %}


{% macro impact_status_answer(registry, asset=none) %}
    {% set asked = dbt_impact.find_status_asset(registry, asset) if asset is not none else none %}
    {% set query %}
        select
            statuses.asset_id,
            statuses.name,
            statuses.status,
            statuses.banner_text,
            statuses.since,
            statuses.incident_ids,
            assets.audience,
            assets.owner
        from ({{ dbt_impact.statuses_in(dbt_impact.incident_log(registry), dbt_impact.now_literal()) }}) as statuses
        left join {{ dbt_impact.registry_table(registry, 'impact_assets') }} as assets
            on statuses.asset_id = assets.asset_id
        {% if asked %}
        where statuses.asset_id = {{ dbt_impact.sql_literal(asked['asset_id']) }}
        {% endif %}
        order by statuses.status desc, coalesce(assets.audience_rank, 0), lower(statuses.name), statuses.asset_id
    {% endset %}
    {% set assets = dbt_impact.fetch_rows(query) %}
    {% for row in assets %}
        {% do row.update(since=dbt_impact.iso_time(row['since']), incident_ids=row['incident_ids'].split(';')) %}
    {% endfor %}

    {% set condition = 'resolved_at is null' %}
    {% if asked %}
        {% set condition = 'incident_id in ' ~ dbt_impact.literal_list(assets[0]['incident_ids'] if assets else []) %}
    {% endif %}
    {{ return({
        'asset': asked['name'] if asked else none,
        'status': (assets[0]['status'] if assets else 'ok') if asked else none,
        'incidents': dbt_impact.find_incidents(registry, condition),
        'assets': assets,
        'gaps': [],
    }) }}
{% endmacro %}


{# As `find_asset`, but an asset that has left the registry is still found while an incident has it. #}
{% macro find_status_asset(registry, typed) %}
    {% set name = dbt_impact.sql_literal(dbt_impact.text_argument('asset', typed, required=true)) %}
    {% set assets = dbt_impact.registry_table(registry, 'impact_assets') %}
    {% set departed = dbt_impact.find_incident_assets(
        dbt_impact.incident_log(registry),
        'is_open and lower(' ~ name ~ ') in (lower(name), lower(asset_id))'
        ~ ' and asset_id not in (select known.asset_id from ' ~ assets ~ ' as known)'
    ) %}
    {{ return(departed[0] if departed else dbt_impact.find_asset(registry, typed, 'asset')) }}
{% endmacro %}
