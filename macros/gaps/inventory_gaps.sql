{# Ways out of the warehouse that no log shows, until a person confirms that all are registered. #}
{% macro inventory_gaps() -%}
    {%- set paths = {
        'exports': 'scheduled notebooks, stray cron jobs, reverse ETL and file exports',
        'bi': 'BI extracts and spreadsheets',
    } -%}
    {%- set confirmed, given = dbt_impact.inventory_dates(), dbt_impact.get_var('impact_inventories') -%}
    {%- for inventory, words in paths.items() %}
    {{ dbt_impact.select_gap("'unlogged_paths'", dbt_impact.sql_literal(
        'No log shows where ' ~ words ~ ' take the data. Register them, then set impact_inventories.'
        ~ inventory ~ ' to the date' ~ (', which cannot be in the future,' if given.get(inventory) else '') ~ ' and refresh.'
    )) }}
    from (select 1 as one) as once
    where {{ '1 = 0' if inventory in confirmed else '1 = 1' }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{% macro inventory_gap_types() %}
    {{ return({
        'unlogged_paths': {
            'scope': 'estate', 'hides': 'readers',
            'found_by': 'Checking the vars',
            'weakens': 'Any answer may miss a reader of a copy of the data',
        },
    }) }}
{% endmacro %}
