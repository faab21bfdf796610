-- Every alert, and the late ancestors that it is a symptom of, as of the last refresh.

{% set alerts %}
    {{ dbt_impact.input_alerts() }}
    union all
    {{ dbt_impact.freshness_alerts('select * from ' ~ dbt_impact.own_ref('impact_freshness_log')) }}
{% endset %}

{{ dbt_impact.alert_groups(
    alerts, dbt_impact.own_ref('impact_assets'), dbt_impact.own_ref('impact_edges')
) }}
