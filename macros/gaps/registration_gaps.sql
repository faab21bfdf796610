{# Faults in what people said about assets. #}
{% macro registration_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sql_sentence -%}
    {%- set registrations = dbt_impact.own_ref('int_impact_registrations') -%}
    {%- set assets = dbt_impact.own_ref('int_impact_assets') -%}

    {{ gap(
        "case when is_own_audience then 'unknown_audience' else 'invalid_value' end",
        say('{name} has the audience "{typed_audience}". Use one of: {audiences.known}.'),
        'asset_id',
    ) }}
    from {{ registrations }}
    cross join (
        select {{ dbt_impact.string_agg('audience', ', ', 'audience_rank') }} as known
        from {{ dbt_impact.own_ref('impact_audiences') }}
    ) as audiences
    where lower(typed_audience) != coalesce(audience, '')

    union all
    {{ gap(
        "case when is_own_decision then 'unknown_decision' else 'invalid_value' end",
        say('{name} has on_incident "{typed_on_incident}". Use hold or banner.'),
        'asset_id',
    ) }}
    from {{ registrations }}
    where typed_on_incident is not null and on_incident is null

    {% for field in ['tier', 'view_count'] %}
    union all
    {{ gap("'invalid_value'", say('{name} has the ' ~ field ~ ' "{typed_' ~ field ~ '}". Use a whole number.'), 'asset_id') }}
    from {{ registrations }}
    where typed_{{ field }} is not null and {{ field }} is null
    {% endfor %}

    union all
    {{ gap("'invalid_value'", say('In the meta of {name}: {meta_problems}'), 'asset_id') }}
    from {{ dbt_impact.own_ref('stg_impact_nodes') }}
    where meta_problems is not null

    union all
    {{ gap("'duplicate_name'", say('{min(name)} has {count(*)} rows in the assets input. Keep one.'), 'asset_id') }}
    from {{ registrations }}
    where stated_in = 'input' and asset_id is not null
    group by asset_id
    having count(*) > 1

    union all
    {{ gap(
        "'unusable_asset_row'",
        'case when name is null then '
        ~ say('A row of the assets input has no name (owner: {owner}). Name it or delete it.')
        ~ ' else '
        ~ say('"{name}" in the assets input could be {tied_between}. Use one of those ids.')
        ~ ' end',
    ) }}
    from {{ registrations }}
    where asset_id is null

    {% for field in dbt_impact.asset_fields() if field not in ['description', 'asset_type'] %}
    union all
    {{ gap(
        "'conflicting_values'",
        say('{project.name} has ' ~ field ~ ' "{given.' ~ field ~ '}" in the assets input and "{project.'
            ~ field ~ '}" in the project. The input wins; remove one.'),
        'project.asset_id',
    ) }}
    from {{ registrations }} as given
    inner join {{ registrations }} as project on given.asset_id = project.asset_id
    where given.stated_in = 'input' and project.stated_in = 'project'
        and lower({{ dbt_impact.as_type('given.' ~ field) }}) != lower({{ dbt_impact.as_type('project.' ~ field) }})
    {% endfor %}

    union all
    {{ gap("'payment_not_on_hold'", say('{name} moves money, so a banner is not enough. Set on_incident to hold.'), 'asset_id') }}
    from {{ assets }}
    where audience = 'payment' and on_incident = 'banner'

    union all
    {{ gap("'no_owner'", say('{name} has no owner. Name a person.'), 'asset_id') }}
    from {{ assets }}
    where owner is null and (is_consumer or tier = 1 or is_in_input)

    union all
    {{ gap("'team_owner'", say('{name} is owned by "{owner}", which reads as a team or a placeholder. Name a person.'), 'asset_id') }}
    from {{ assets }}
    where (is_consumer or tier = 1 or is_in_input)
        and ({{ dbt_impact.is_team_alias('owner') }} or lower(owner) = lower(group_name))

    union all
    {{ gap("'no_decision'", say('{name} has no agreed on_incident. Agree on hold or banner with its owner.'), 'asset_id') }}
    from {{ assets }}
    where is_consumer and on_incident is null
{%- endmacro %}


{% macro registration_gap_types() %}
    {{ return({
        'unknown_audience': {
            'severity': 'error',
            'found_by': 'Checking the registry',
            'weakens': 'Ranking and fail_on: the asset counts as unclassified',
        },
        'unknown_decision': {
            'severity': 'error',
            'found_by': 'Checking the registry',
            'weakens': 'Hold or banner: only a suggestion is shown',
        },
        'payment_not_on_hold': {
            'severity': 'error',
            'found_by': 'Checking the registry',
            'weakens': 'Hold or banner: money would move on bad data',
        },
        'duplicate_name': {
            'severity': 'error',
            'found_by': 'Checking the registry',
            'weakens': 'Owner and decision: the rows are merged',
        },
        'unusable_asset_row': {
            'severity': 'error', 'scope': 'estate',
            'found_by': 'Checking the registry',
            'weakens': 'Owner and decision: the row is ignored',
        },
        'invalid_value': {
            'found_by': 'Checking the registry',
            'weakens': 'The value is ignored',
        },
        'conflicting_values': {
            'found_by': 'Comparing the assets input with the project',
            'weakens': "Owner and decision: the input's value is used",
        },
        'no_owner': {
            'found_by': 'Checking the registry',
            'weakens': 'Whom to tell',
        },
        'team_owner': {
            'found_by': 'Checking the registry',
            'weakens': 'Whom to tell',
        },
        'no_decision': {
            'found_by': 'Checking the registry',
            'weakens': 'Hold or banner: only a suggestion is shown',
        },
    }) }}
{% endmacro %}
