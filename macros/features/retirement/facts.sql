{#
    All that the gates judge one asset by. The registry gives the long view. The warehouse and the log are
    read as they are now, because a plan is acted on now.

      entry, fields       its row of impact_catalog, and the retirement fields of its row of impact_assets
      table, tombstone    what the warehouse has under each name, or none
      skipped             by gate, the sentence to add if that gate is not passed: later fields are filled in
      out_of_date         why the registry's usage state may no longer hold
#}
{% macro retirement_facts(registry, name) %}
    {% set catalog = dbt_impact.registry_table(registry, 'impact_catalog') %}
    {# The catalog has every asset's names, and those of tables whose node is gone. #}
    {% set entry = dbt_impact.find_asset(dict(registry, tables={'impact_assets': catalog}), name) %}
    {% set steps = [
        'announced_on', 'announced_to', 'approved_by', 'tombstoned_on', 'drop_after', 'recovery', 'recovery_expires',
    ] %}
    {% set fields = dbt_impact.fetch_rows(
        'select notify, materialization, ' ~ steps | join(', ') ~ ' from '
        ~ dbt_impact.registry_table(registry, 'impact_assets')
        ~ ' where asset_id = ' ~ dbt_impact.sql_literal(entry['asset_id'])
    ) | first | default({'recovery': none, 'tombstoned_on': none}) %}

    {% set skipped = {} %}
    {% set is_set = fields.items() | selectattr(1) | map(attribute=0) | list %}
    {% for gate, next_field in {
        'unused': 'announced_on', 'announced': 'tombstoned_on', 'tombstoned': 'drop_after', 'observed': 'recovery',
    }.items() %}
        {% set filled = steps[steps.index(next_field):] | select('in', is_set) | join(', ') %}
        {% set sentence = 'Gate ' ~ loop.index ~ ' (' ~ gate ~ ') was skipped. Already filled in: ' ~ filled ~ '.' %}
        {% do skipped.update({gate: sentence if filled else none}) %}
    {% endfor %}

    {# As unverified, the walk narrows nothing: whatever refs the table depends on its being there. #}
    {% set subject = dict(entry, column='*', is_unverified=true) %}
    {% set downstream = dbt_impact.reached_assets(registry, 'downstream', [subject])['hit'] %}
    {% set asset_ids = [entry['asset_id']] + downstream | map(attribute='asset_id') | list %}
    {% set harmless_gaps %}
        select distinct gaps.gap_type, gaps.asset_id
        from {{ dbt_impact.registry_table(registry, 'impact_gaps') }} as gaps
        left join {{ catalog }} as entries on gaps.asset_id = entries.asset_id
        where {{ dbt_impact.is_harmless_gap('gaps.gap_type', 'entries.is_searched_for') }}
    {% endset %}
    {% set harmless, gaps = set([]), [] %}
    {% for gap in dbt_impact.fetch_rows(harmless_gaps) %}
        {% do harmless.add((gap['gap_type'], gap['asset_id'])) %}
    {% endfor %}
    {% for gap in dbt_impact.gaps_on(registry, asset_ids) if (gap['gap_type'], gap['asset_id']) not in harmless %}
        {% do gaps.append(gap) %}
    {% endfor %}

    {% set run = ' Run: ' ~ dbt_impact.refresh_command() %}
    {% set age = (dbt_impact.as_of() - registry['refreshed_at']).days %}
    {% set out_of_date = dbt_impact.stale_inventories() + [
        dbt_impact.project_change(registry),
        'impact_catalog is older than the last refresh.' ~ run if entry['refreshed_at'] != registry['refreshed_at'],
        'The registry is ' ~ age ~ ' days old, and the log may have lost a read since.' ~ run
            if age > dbt_impact.days_setting('impact_log_quiet_days'),
        'The registry was judged on ' ~ entry['unused_days'] ~ ' days, fewer than impact_unused_days is now.' ~ run
            if entry['unused_days'] < dbt_impact.days_setting('impact_unused_days'),
        'impact_history_input is not set here, so reads since the last refresh cannot be checked.'
            if entry['log_name'] and not dbt_impact.is_set('impact_history_input'),
    ] %}

    {% set facts = dict(
        dbt_impact.live_tables(registry, entry),
        entry=entry, fields=fields, skipped=skipped, gaps=gaps, out_of_date=out_of_date,
        live_reads=dbt_impact.live_reads(registry, entry, asset_ids, fields['tombstoned_on']),
    ) %}
    {# The day of the list that the asset's views come from. #}
    {% set imported_at = dbt_impact.fetch_rows(
        'select max(last_seen_at) as imported_at from ' ~ dbt_impact.registry_table(registry, 'impact_edges')
        ~ " where derivation = 'imported' and not is_remembered and target_asset_id = "
        ~ dbt_impact.sql_literal(entry['asset_id'])
    )[0]['imported_at'] if entry['asset_id'].startswith('bi.') %}
    {% do facts.update(listed_on=imported_at.date() if imported_at else dbt_impact.inventory_dates().get('bi')) %}
    {# People record their own dates, so these two are in impact_timezone. #}
    {% for key, moment in {'today': dbt_impact.as_of(), 'last_present_on': entry['last_present_at']}.items() %}
        {% set day = dbt_impact.local_time(dbt_impact.iso_time(moment))[:10] if moment %}
        {% do facts.update({key: modules.datetime.date.fromisoformat(day) if day else none}) %}
    {% endfor %}
    {{ return(facts) }}
{% endmacro %}
