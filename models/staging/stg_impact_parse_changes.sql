-- The lines of a new parse that differ from the stored ones.
{{ config(meta={'impact_rows': 'parse_change_rows'}) }}
{%- set columns = [
    'source_asset_id', 'source_column', 'target_asset_id', 'target_column', 'kind', 'clause',
    'status', 'fingerprint', 'detail',
] %}
{%- set types = dict(zip(columns, ['text'] * 9)) %}

{% if not dbt_impact.is_parse_a_table() %}
    {{ dbt_impact.no_rows(dict(types, digest='text')) }}
{% else %}
    select
        {{ columns | join(', ') }},
        {{ dbt_impact.as_type("'whole table'") }} as digest
    from ({{ dbt_impact.read_input('impact_parsed_input', types, columns[:5]) }}) as parsed
{% endif %}
