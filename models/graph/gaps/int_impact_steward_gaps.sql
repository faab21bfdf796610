-- Faults in terms, classifications and retirement dates, and tables that could not be counted.
{% set gap = dbt_impact.gap_columns %}
{% set say = dbt_impact.sql_sentence %}
{% set assets = dbt_impact.own_ref('int_impact_assets') %}

with lost_terms as (
    select
        asset_id,
        nullif(column_name, '*') as column_name,
        case
            when term is null
                then {{ say(
                    'A row of the glossary input has no term (table: {table_name}). Name it or delete it.'
                ) }}
            when table_name is null
                then {{ say('The term "{term}" names no table. Say where it lives.') }}
            when tied_between is not null
                then {{ say(
                    'The term "{term}" names "{table_name}", which could be {tied_between}.'
                    ~ ' Use one of those ids.'
                ) }}
            when asset_id is null
                then {{ say(
                    'The term "{term}" names "{table_name}", which is no asset. Correct the name.'
                ) }}
            else {{ say(
                'The term "{term}" names {column_name}, which {table_name} does not have.'
                ~ ' Correct or remove it.'
            ) }}
        end as detail
    from {{ dbt_impact.own_ref('int_impact_term_mappings') }}
    where term is null or mapping_state in ('no_such_table', 'no_such_column', 'dropped')
)

select {{ gap('term_points_at_nothing', asset='asset_id', column='column_name') }}
from lost_terms

union all
select {{ gap(
    'declassified_without_reason',
    '{assets.name}.{marked.column_name} has declassified "{marked.declassified}".
    Write the reason there.',
    'assets.asset_id', column='marked.column_name'
) }}
from {{ dbt_impact.own_ref('int_impact_columns') }} as marked
inner join {{ assets }} as assets on marked.asset_id = assets.asset_id
where
    lower(marked.declassified) not in ('false', 'no')
    and lower(marked.declassified) in {{ dbt_impact.literal_list(dbt_impact.placeholder_texts()) }}

{% for skipped, condition in {
    '2 (announced): tombstoned_on is set, and announced_on or announced_to is not':
        'tombstoned_on is not null and (announced_on is null or announced_to is null)',
    '2 (announced): tombstoned_on is before announced_on': 'tombstoned_on < announced_on',
    '3 (tombstoned): drop_after is set, and tombstoned_on is not':
        'drop_after is not null and tombstoned_on is null',
    '4 (observed): drop_after is not after tombstoned_on': 'drop_after <= tombstoned_on',
}.items() %}
    union all
    select {{ gap(
        'retirement_gate_skipped', 'The retirement of {name} skips gate ' ~ skipped ~ '.', 'asset_id'
    ) }}
    from {{ assets }}
    where {{ condition }}
{% endfor %}

union all
select {{ gap(
    'not_counted', '{assets.name} could not be counted: {counts.problem}', 'assets.asset_id'
) }}
from {{ dbt_impact.own_ref('impact_daily_counts') }} as counts
inner join {{ assets }} as assets on counts.asset_id = assets.asset_id
where counts.problem is not null
