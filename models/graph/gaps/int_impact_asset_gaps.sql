-- Faults in what people said about assets, in the assets input or in the project's meta.
{% set gap = dbt_impact.gap_columns %}
{% set assets = dbt_impact.own_ref('int_impact_assets') %}
{% set registrations = dbt_impact.own_ref('int_impact_registrations') %}

{# SQL cannot read cron, so each distinct schedule is fetched and read here. #}
{% set unreadable = [] %}
{% for line, cron in dbt_impact.read_schedules(assets).items() if 'problem' in cron %}
    {% do unreadable.append([line, dbt_impact.cron_advice(cron['problem'])]) %}
{% endfor %}

with known_audiences as (
    select {{ dbt_impact.string_agg('audience', ', ', 'audience_rank') }} as listed
    from {{ dbt_impact.own_ref('impact_audiences') }}
),

-- Directly under `meta`, a key such as `audience` may be another tool's, so it only warns.
misspelt_audiences as (
    select
        *,
        case when is_own_audience then 'unknown_audience' else 'invalid_value' end as gap_type
    from {{ registrations }}
    where lower(typed_audience) != coalesce(audience, '')
),

misspelt_decisions as (
    select
        *,
        case when is_own_decision then 'unknown_decision' else 'invalid_value' end as gap_type
    from {{ registrations }}
    where typed_on_incident is not null and on_incident is null
),

unreadable_schedules as (
    {{ dbt_impact.select_rows({'schedule': 'text', 'advice': 'text'}, unreadable) }}
),

schedule_faults as (
    select
        assets.asset_id,
        assets.name,
        assets.schedule,
        unreadable_schedules.advice,
        case when given.asset_id is null then 'unread_schedule' else 'bad_schedule' end as gap_type
    from {{ assets }} as assets
    inner join unreadable_schedules on assets.schedule = unreadable_schedules.schedule
    left join {{ registrations }} as given
        on
            assets.asset_id = given.asset_id
            and assets.schedule = given.schedule
            and given.is_own_schedule
),

-- Each field that both the assets input and the project give, with the two values.
stated_twice as (
    {% for field in dbt_impact.asset_fields() if field not in ['description', 'asset_type'] %}
        {{ 'union all' if not loop.first }}
        select
            project.asset_id,
            project.name,
            {{ dbt_impact.as_type("'" ~ field ~ "'") }} as field,
            {{ dbt_impact.as_type('given.' ~ field) }} as input_value,
            {{ dbt_impact.as_type('project.' ~ field) }} as project_value
        from {{ registrations }} as given
        inner join {{ registrations }} as project on given.asset_id = project.asset_id
        where given.stated_in = 'input' and project.stated_in = 'project'
    {% endfor %}
),

assets_to_own as (
    select * from {{ assets }}
    where is_consumer or tier = 1 or is_in_input
)

select {{ gap(
    none, '{name} has the audience "{typed_audience}". Use one of: {listed}.', 'asset_id'
) }}
from misspelt_audiences
cross join known_audiences

union all
select {{ gap(
    none, '{name} has on_incident "{typed_on_incident}". Use hold or banner.', 'asset_id'
) }}
from misspelt_decisions

union all
select {{ gap(
    'invalid_value', '{name} has the tier "{typed_tier}". Use a whole number.', 'asset_id'
) }}
from {{ registrations }}
where typed_tier is not null and tier is null

union all
select {{ gap(
    'invalid_value', '{name} has the view_count "{typed_view_count}". Use a whole number.', 'asset_id'
) }}
from {{ registrations }}
where typed_view_count is not null and view_count is null

union all
select {{ gap('invalid_value', 'In the meta of {name}: {meta_problems}', 'asset_id') }}
from {{ dbt_impact.own_ref('stg_impact_nodes') }}
where meta_problems is not null

union all
select {{ gap(none, '{name} has the schedule "{schedule}", which {advice}', 'asset_id') }}
from schedule_faults

union all
select {{ gap(
    'duplicate_name', '{min(name)} has {count(*)} rows in the assets input. Keep one.', 'asset_id'
) }}
from {{ registrations }}
where stated_in = 'input' and asset_id is not null
group by asset_id
having count(*) > 1

union all
select {{ gap(
    'unusable_asset_row',
    'A row of the assets input has no name (owner: {owner}). Name it or delete it.'
) }}
from {{ registrations }}
where asset_id is null and name is null

union all
select {{ gap(
    'unusable_asset_row',
    '"{name}" in the assets input could be {tied_between}. Use one of those ids.'
) }}
from {{ registrations }}
where asset_id is null and name is not null

union all
select {{ gap(
    'conflicting_values',
    '{name} has {field} "{input_value}" in the assets input and "{project_value}" in the project.
    The input wins; remove one.',
    'asset_id'
) }}
from stated_twice
where lower(input_value) != lower(project_value)

union all
select {{ gap(
    'payment_not_on_hold',
    '{name} moves money, so a banner is not enough. Set on_incident to hold.',
    'asset_id'
) }}
from {{ assets }}
where audience = 'payment' and on_incident = 'banner'

union all
select {{ gap('no_owner', '{name} has no owner. Name a person.', 'asset_id') }}
from assets_to_own
where owner is null

union all
select {{ gap(
    'team_owner',
    '{name} is owned by "{owner}", which reads as a team or a placeholder. Name a person.',
    'asset_id'
) }}
from assets_to_own
where has_team_owner

union all
select {{ gap(
    'no_decision',
    '{name} has no agreed on_incident. Agree on hold or banner with its owner.',
    'asset_id'
) }}
from {{ assets }}
where is_consumer and on_incident is null
