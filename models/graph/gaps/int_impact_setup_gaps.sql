-- What the project's vars and its adapter leave unknown.
{% set confirmed = dbt_impact.inventory_dates() %}
{% set inventories = {
    'exports': 'scheduled notebooks, stray cron jobs, reverse ETL and file exports',
    'bi': 'BI extracts and spreadsheets',
} %}
{% set gaps, note = [], dbt_impact.adapter_note() %}
{% do gaps.append(['untested_adapter', note]) if note %}
{% for name, paths in inventories.items() if name not in confirmed %}
    {% do gaps.append([
        'unlogged_paths',
        'No log shows where ' ~ paths ~ ' take the data. Register them, then set impact_inventories.'
        ~ name ~ ' to the date'
        ~ (', which cannot be in the future,' if dbt_impact.get_var('impact_inventories').get(name) else '')
        ~ ' and refresh.',
    ]) %}
{% endfor %}

with setup_gaps as (
    {{ dbt_impact.select_rows({'gap_type': 'text', 'detail': 'text'}, gaps) }}
)

select {{ dbt_impact.gap_columns() }}
from setup_gaps
{% if dbt_impact.is_set('impact_bi_input') %}
    -- While all BI imports are fresh, they are that list.
    where
        detail not like '%impact_inventories.bi%'
        or {{ dbt_impact.bi_inputs() | length }} > (
            select count(distinct bi.input_name)
            from {{ dbt_impact.own_ref('stg_impact_bi') }} as bi
            where bi.is_fresh
        )
{% endif %}
