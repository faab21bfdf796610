-- The lines of a new parse that differ from the stored ones.
{{ config(meta={'impact_rows': 'parse_change_rows'}) }}
{%- set columns = dbt_impact.parse_columns() %}
{%- set types = dict(zip(columns, ['text'] * columns | length)) %}

{% if not dbt_impact.is_parse_a_table() %}
    {{ dbt_impact.no_rows(dict(types, digest='text')) }}
{% else %}
    select
        {{ columns | join(', ') }},
        {{ dbt_impact.as_type("'whole table'") }} as digest
    from ({{ dbt_impact.read_input('impact_parsed_input', types, columns[:5]) }}) as parsed
{% endif %}
