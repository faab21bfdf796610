"""What the warehouse's views read, by the package's own matching of their definitions."""


def readers_query(schemas: str) -> str:
    """A row for each view and table of `schemas` that it reads, or no table if that is hidden."""
    return """
        {% set d = dbt_impact %}
        with listed as (
            select
                lower(schema_name || '.' || table_name) as asset_id,
                database_name, schema_name, table_name
            from ({{ d.warehouse_relations(SCHEMAS) }}) as relations
        ),

        no_assets as ({{ d.no_rows({
            'asset_id': 'text', 'name': 'text', 'asset_type': 'text', 'tombstoned_on': 'date',
            'database_name': 'text', 'schema_name': 'text', 'table_name': 'text',
        }) }}),

        {{ d.view_reads('no_assets', 'listed', none, SCHEMAS) }}

        select distinct view_type, schema_name || '.' || table_name as reader, base_id
        from view_reads
        where base_id not like 'view.%' or (base_id is null and is_hidden)
    """.replace("SCHEMAS", schemas)
