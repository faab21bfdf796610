-- The lines of each BI import, with whether that import is recent and whole: `is_fresh`.
{{ config(enabled=dbt_impact.is_set('impact_bi_input')) }}

{% set cells = [
    'asset_id', 'record', 'source', 'source_schema', 'source_database', 'source_column',
    'target_column', 'kind', 'on_drop', 'detail', 'line', 'name', 'asset_type', 'folder', 'url',
    'owner', 'owner_email', 'view_count', 'last_viewed_on', 'created_on', 'file',
] %}
{% set types = dict(zip(cells, ['text'] * cells | length)) %}
{% set days = [
    dbt_impact.days_setting('impact_bi_days'), dbt_impact.days_setting('impact_inventory_days'),
] | min %}

with inputs as (
    {% for name in dbt_impact.bi_inputs() %}
        {{ 'union all' if not loop.first }}
        select
            {{ dbt_impact.as_type(dbt_impact.sql_literal(name | string)) }} as input_name,
            {{ cells | join(', ') }}
        from ({{ dbt_impact.read_input('impact_bi_input', types, cells, name=name) }}) as imported
    {% endfor %}
),

-- The last line of an import has its date, and the number of its other lines.
imports as (
    select
        input_name,
        min(cast(case
            when record = 'import'
                then {{ dbt_impact.regex_group('name', '([0-9]{4}-[0-9]{2}-[0-9]{2})$') }}
        end as date)) as imported_on,
        count(case when record != 'import' then 1 end) >= sum(cast(case
            when record = 'import' then {{ dbt_impact.regex_group('detail', '^([0-9]{1,9}) ') }}
        end as integer)) as is_whole
    from inputs
    group by input_name
)

select
    inputs.input_name,
    -- An apostrophe keeps a spreadsheet from taking a title for a formula.
    {% for cell in cells -%}
        case
            when inputs.{{ cell }} like {{ dbt_impact.sql_literal("'%") }}
                then substring(inputs.{{ cell }}, 2)
            else inputs.{{ cell }}
        end as {{ cell }},
    {% endfor -%}
    imports.imported_on,
    coalesce(imports.is_whole, false) as is_whole,
    coalesce(
        imports.is_whole and imports.imported_on >= {{ dbt_impact.day_before_today(days) }}, false
    ) as is_fresh
from inputs
inner join imports on inputs.input_name = imports.input_name
