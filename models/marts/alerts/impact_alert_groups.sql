-- Every alert, and the late ancestors that it is a symptom of, as of the last refresh. The
-- operation impact_alerts runs the same SQL, which is in macros/features/alerts/groups.sql.

{% set checks = dbt_impact.own_ref('impact_freshness_log') %}
{% set assets = dbt_impact.own_ref('impact_assets') %}
{% set edges = dbt_impact.own_ref('impact_edges') %}

-- While nothing reports alerts, the table is empty and the graph is not read.
{% set has_alerts = dbt_impact.is_set('impact_alerts_input') or (
    execute and load_relation(ref('dbt_impact', 'impact_freshness_log'))
    and dbt_impact.fetch_rows('select 1 as found from ' ~ checks ~ ' limit 1')
) %}

{% if has_alerts %}
    {{ dbt_impact.alert_groups(
        dbt_impact.input_alerts(), 'select * from ' ~ checks, assets, edges
    ) }}
{% else %}
    {{ dbt_impact.no_rows({
        'asset': 'text', 'asset_id': 'text', 'name': 'text', 'audience': 'text', 'owner': 'text',
        'alert_type': 'text', 'raised_at': 'timestamp', 'resolved_at': 'timestamp',
        'origin': 'text', 'role': 'text', 'root_asset_id': 'text', 'root_asset_ids': 'text',
        'message': 'text', 'tied_between': 'text', 'problem': 'text',
    }) }}
{% endif %}
