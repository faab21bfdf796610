{#
    Every name that a person may type for the assets of a relation, in lower case, as (name_key,
    asset_id, candidates). More than one candidate is a tie. A model's own name wins over an alias,
    a source table, and a semantic model, metric or registered asset that was named after it. The lowest
    `priority` wins, but an exposure's name (2) ties with a model's (1), or else with the lesser names (3).
    A title in a BI tool counts only if nothing else has that name, and a report's (4) before a dataset's (5).
    `only` lists SQL for the few lower-case names that are wanted, which saves ranking all others.
#}
{% macro asset_names(assets, only=none) -%}
    {%- if only %}
    {%- set all_typed = only | join(' || ') %}
    {#- Each name but the id holds one of these three, so one scan finds the few that could fit. #}
    with alike as (
        select * from {{ assets }} as assets
        where lower(asset_id) in ({{ only | join(', ') }})
            {%- for part in ['name', 'bare_name', 'table_name'] %}
            or {{ dbt_impact.text_holds(all_typed, 'lower(' ~ part ~ ')') }}
            {%- endfor %}
    )
    {%- endif %}
    select
        name_key,
        asset_id,
        count(*) over (partition by name_key) as candidates
    from (
        select
            name_key,
            asset_id,
            min(priority) as priority,
            min(min(priority)) over (partition by name_key) as best_priority
        from (
            {%- set by_type = "case when resource_type in ('model', 'seed', 'snapshot') then 1"
                ~ " when resource_type = 'exposure' then 2 when resource_type = 'bi_report' then 4"
                ~ " when resource_type in ('bi_dataset', 'bi_extract') then 5 else 3 end" %}
            {%- for spelling, priority in [
                ('asset_id', 0),
                ('name', by_type | replace("'snapshot'", "'snapshot', 'source'")),
                ('bare_name', by_type),
                ("package_name || '.' || name", 3),
                ('table_name', 3),
                ("schema_name || '.' || table_name", 3),
                ("database_name || '.' || schema_name || '.' || table_name", 3),
            ] %}
            select lower({{ spelling }}) as name_key, asset_id, {{ priority }} as priority
            from {{ 'alike' if only else assets }}
            {{ 'union all' if not loop.last }}
            {%- endfor %}
        ) as spellings
        where name_key {{ 'in (' ~ only | join(', ') ~ ')' if only else 'is not null' }}
        group by name_key, asset_id
    ) as ranked
    where priority = best_priority
        or (best_priority = 1 and priority = 2)
        or (best_priority = 2 and priority = 3)
{%- endmacro %}


{# One row for each name: its asset, or null and the candidates when it is a tie. #}
{% macro resolved_names(assets) -%}
    select
        name_key,
        max(case when candidates = 1 then asset_id end) as asset_id,
        {{ dbt_impact.string_agg('case when candidates > 1 then asset_id end', ', ') }} as tied_between
    from ({{ dbt_impact.asset_names(assets) }}) as asset_names
    group by name_key
{%- endmacro %}
