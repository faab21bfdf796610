-- The lines of a new parse that differ from the stored ones.
{{ config(meta={'impact_rows': 'parse_change_rows'}) }}
{%- set columns = [
    'source_asset_id', 'source_column', 'target_asset_id', 'target_column', 'kind', 'clause',
    'status', 'fingerprint', 'detail',
] %}
{%- set types = dict(zip(columns, ['text'] * 9)) %}

-- dbt loads each seed that a refresh refers to, changed or not. So the build reads the parser's own
-- seed from its file. dbt 2 cannot do that, and an input of another name need not be a seed.
{% set input = dbt_impact.get_var('impact_parsed_input') %}
{% if input is none or (input == 'impact_parsed_lineage' and dbt_version.startswith('1.')) %}
    {{ dbt_impact.no_rows(dict(types, digest='text')) }}
{% else %}
    select
        {{ columns | join(', ') }},
        {{ dbt_impact.as_type("'whole table'") }} as digest
    from ({{ dbt_impact.read_input('impact_parsed_input', types, columns[:5]) }}) as parsed
{% endif %}
