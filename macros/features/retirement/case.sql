{#
    All that the gates judge one asset by. The registry gives the long view. The warehouse and the
    log are read as they are now, because a plan is acted on now.
#}
{% macro retirement_case(registry, table) %}
    {% set catalog = dbt_impact.registry_table(registry, 'impact_catalog') %}
    {# The catalog has every asset's names, and those of tables whose node is gone. #}
    {% set entry = dbt_impact.find_asset(dict(registry, tables={'impact_assets': catalog}), table) %}
    {% set id = dbt_impact.sql_literal(entry['asset_id']) %}
    {% set said = dbt_impact.fetch_rows(
        'select notify, materialization, ' ~ dbt_impact.retirement_fields() | join(', ') ~ ' from '
        ~ dbt_impact.registry_table(registry, 'impact_assets') ~ ' where asset_id = ' ~ id
    ) | first | default({'recovery': none, 'tombstoned_on': none}) %}

    {% set downstream = dbt_impact.reached_assets(registry, 'downstream', [dict(entry, column='*', is_unverified=false)])['hit'] %}
    {% set asset_ids = [entry['asset_id']] + downstream | map(attribute='asset_id') | list %}
    {% set gaps = dbt_impact.retirement_gaps(registry, asset_ids) %}
    {% set today = dbt_impact.local_date(dbt_impact.as_of()) %}
    {% set found = dbt_impact.live_relations(entry) %}

    {{ return({
        'entry': entry,
        'said': said,
        'today': today,
        'is_due': said['tombstoned_on'] and said['drop_after'] and said['drop_after'] < today,
        'last_present_on': dbt_impact.local_date(entry['last_present_at']) if entry['last_present_at'] else none,
        'standing': found['standing'],
        'tombstone': found['tombstone'],
        'dependants': ((entry['dependants'] or '').split(';') + dbt_impact.live_dependants(registry, entry))
            | select | unique | list,
        'live_reads': dbt_impact.live_reads(registry, entry, asset_ids, said['tombstoned_on']),
        'past_readers': dbt_impact.fetch_rows(
            'select distinct user_name from ' ~ dbt_impact.registry_table(registry, 'impact_history')
            ~ " where grain = 'table' and asset_id = " ~ dbt_impact.sql_literal(entry['node_id'] or entry['asset_id'])
            ~ ' order by user_name'
        ) | map(attribute='user_name') | list,
        'inventories': dbt_impact.inventory_dates(),
        'gaps': gaps,
        'hiding_gaps': gaps | rejectattr('hides', 'eq', 'nothing') | list,
        'doubts': dbt_impact.stale_inventories() + dbt_impact.stale_evidence(registry, entry),
    }) }}
{% endmacro %}


{# The gaps on and after the asset, but for the harmless ones. #}
{% macro retirement_gaps(registry, asset_ids) %}
    {% set query %}
        select distinct gaps.gap_type, gaps.asset_id
        from {{ dbt_impact.registry_table(registry, 'impact_gaps') }} as gaps
        left join {{ dbt_impact.registry_table(registry, 'impact_catalog') }} as entries
            on gaps.asset_id = entries.asset_id
        where {{ dbt_impact.is_harmless_gap('gaps.gap_type', 'entries.is_searched_for') }}
    {% endset %}
    {% set harmless = {} %}
    {% for row in dbt_impact.fetch_rows(query) %}
        {% do harmless.update({(row['gap_type'], row['asset_id']): true}) %}
    {% endfor %}
    {% set gaps = [] %}
    {% for gap in dbt_impact.gaps_on(registry, asset_ids) if (gap['gap_type'], gap['asset_id']) not in harmless %}
        {% do gaps.append(gap) %}
    {% endfor %}
    {{ return(gaps) }}
{% endmacro %}


{# Why the registry's verdict may no longer hold. #}
{% macro stale_evidence(registry, entry) %}
    {% set refresh = ' Run: ' ~ dbt_impact.refresh_command() %}
    {% set age = (dbt_impact.as_of() - registry['refreshed_at']).days %}
    {{ return([
        dbt_impact.project_change(registry),
        'impact_catalog is older than the last refresh.' ~ refresh if entry['refreshed_at'] != registry['refreshed_at'],
        'The registry is ' ~ age ~ ' days old, and the log may have lost a read since.' ~ refresh
            if age > dbt_impact.log_quiet_days(),
        'The registry was judged on ' ~ entry['unused_days'] ~ ' days, fewer than impact_unused_days is now.' ~ refresh
            if entry['unused_days'] < dbt_impact.days_setting('impact_unused_days'),
        'impact_history_input is not set here, so reads since the last refresh cannot be checked.'
            if entry['log_name'] and dbt_impact.get_var('impact_history_input') is none,
    ] | select | list) }}
{% endmacro %}
