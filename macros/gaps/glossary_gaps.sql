{# Faults in what stewards said: terms, classifications and retirement dates. #}
{% macro glossary_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sql_sentence -%}
    {%- set assets = dbt_impact.own_ref('int_impact_assets') -%}
    {%- set columns = dbt_impact.own_ref('int_impact_columns') -%}

    {{ gap(
        "case when is_lost then 'term_points_at_nothing' else 'table_in_other_schema' end",
        'case when not is_lost then ' ~ dbt_impact.assumption_text('assumed_name', 'asset_id')
        ~ ' when term is null then '
        ~ say('A row of the glossary input has no term (table: {table_name}). Name it or delete it.')
        ~ ' when table_name is null then '
        ~ say('The term "{term}" names no table. Say where it lives.')
        ~ ' when tied_between is not null then '
        ~ say('The term "{term}" names "{table_name}", which could be {tied_between}. Use one of those ids.')
        ~ ' when asset_id is null then '
        ~ say('The term "{term}" names "{table_name}", which is no asset. Correct the name.')
        ~ ' else '
        ~ say('The term "{term}" names {column_name}, which {table_name} does not have. Correct or remove it.')
        ~ ' end',
        'asset_id', column_name="nullif(column_name, '*')",
    ) }}
    from (
        select mappings.*, term is null or mapping_state in ('no_such_table', 'no_such_column', 'dropped') as is_lost
        from ({{ dbt_impact.term_mappings(assets, columns) }}) as mappings
    ) as judged
    where is_lost or assumed_name is not null

    union all
    {{ gap(
        "'declassified_without_reason'",
        say('{assets.name}.{marked.column_name} has declassified "{marked.declassified}". Write the reason there.'),
        'assets.asset_id', column_name='marked.column_name',
    ) }}
    from {{ columns }} as marked
    inner join {{ assets }} as assets on marked.asset_id = assets.asset_id
    where lower(marked.declassified) not in ('false', 'no') and not {{ dbt_impact.is_reason('marked.declassified') }}

    {% for gate, fault, condition in [
        ('2 (announced)', 'tombstoned_on is set, and announced_on or announced_to is not',
            'tombstoned_on is not null and (announced_on is null or announced_to is null)'),
        ('2 (announced)', 'tombstoned_on is before announced_on', 'tombstoned_on < announced_on'),
        ('3 (tombstoned)', 'drop_after is set, and tombstoned_on is not',
            'drop_after is not null and tombstoned_on is null'),
        ('4 (observed)', 'drop_after is not after tombstoned_on', 'drop_after <= tombstoned_on'),
    ] %}
    union all
    {{ gap("'retirement_gate_skipped'", say('The retirement of {name} skips gate ' ~ gate ~ ': ' ~ fault ~ '.'), 'asset_id') }}
    from {{ assets }}
    where {{ condition }}
    {% endfor %}
{%- endmacro %}


{% macro glossary_gap_types() %}
    {{ return({
        'term_points_at_nothing': {
            'found_by': 'Comparing the glossary with the registry',
            'weakens': 'Answers for the term miss what lies behind that row',
        },
        'declassified_without_reason': {
            'found_by': "Checking the columns' meta",
            'weakens': 'impact_classified_columns: the classification spreads on',
        },
        'retirement_gate_skipped': {
            'found_by': 'Checking the retirement fields',
            'weakens': 'impact_retirement_plan stops at that gate',
        },
    }) }}
{% endmacro %}
