{#
    Find assets in the warehouse as it is now. `assets` is a relation like impact_assets. Returns
    {asset_id: table} for each asset that should have a table. A table has its quoted `relation` (none if it
    is missing), its `type`, and `columns`, which maps the registry's column names to the warehouse's.
#}
{% macro locate_tables(assets, asset_ids) %}
    {% set wanted %}
        select asset_id, database_name, schema_name, table_name
        from {{ assets }}
        where table_name is not null and asset_id in {{ dbt_impact.literal_list(asset_ids) }}
    {% endset %}
    {% set schemas, tables = {}, {} %}
    {% for asset in dbt_impact.fetch_rows(wanted ~ ' order by asset_id') %}
        {% set names = schemas.setdefault(asset['database_name'], []) %}
        {% do names.append(asset['schema_name'] | lower) if asset['schema_name'] | lower not in names %}
        {% do tables.update({asset['asset_id']: {'relation': none, 'type': none, 'columns': {}}}) %}
    {% endfor %}

    {% set query %}
        select
            wanted.asset_id,
            found.database_name,
            found.schema_name,
            found.table_name,
            found.column_name,
            relations.relation_type,
            count(*) over (partition by wanted.asset_id, lower(found.column_name)) as spellings
        from ({{ wanted }}) as wanted
        inner join ({{ dbt_impact.warehouse_columns(schemas) }}) as found
            on lower(wanted.table_name) = lower(found.table_name)
            and lower(wanted.schema_name) = lower(found.schema_name)
            and lower(coalesce(wanted.database_name, '')) = lower(coalesce(found.database_name, ''))
        left join ({{ dbt_impact.warehouse_relations(schemas) }}) as relations
            on found.table_name = relations.table_name
            and found.schema_name = relations.schema_name
            and coalesce(found.database_name, '') = coalesce(relations.database_name, '')
        order by wanted.asset_id, found.position
    {% endset %}
    {% for row in dbt_impact.fetch_rows(query) if row['asset_id'] in tables %}
        {% set table, name = tables[row['asset_id']], row['column_name'] %}
        {% do table.update(relation=dbt_impact.quoted_path(row), type=row['relation_type']) if not table['relation'] %}
        {% do table['columns'].update({name if row['spellings'] > 1 else name | lower: name}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{#
    Scan each table of `locate_tables` once, and give it its `rows` and the `nulls` in each of its columns,
    or else a `problem`. Only counts leave the warehouse, as one text such as '100 100 97'.
#}
{% macro count_tables(tables) %}
    {% set found = tables.values() | selectattr('relation') | list %}
    {% set text = dbt_impact.sql_type('text') %}
    {% set queries = [] %}
    {% for table in found %}
        {% set counts = ['cast(count(*) as ' ~ text ~ ')'] %}
        {% for name in table['columns'].values() %}
            {% do counts.append('cast(count(probed.' ~ dbt_impact.quoted_name(name) ~ ') as ' ~ text ~ ')') %}
        {% endfor %}
        {# Brackets keep the expression of a very wide table within the engines' depth limits. #}
        {% set groups = counts | batch(40) | map('join', " || ' ' || ") | join(") || ' ' || (") %}
        {% do queries.append('select (' ~ groups ~ ') from ' ~ table['relation'] ~ ' as probed') %}
    {% endfor %}

    {% for table in tables.values() %}
        {% do table.update(rows=none, nulls={}, problem='it is not in the warehouse') %}
    {% endfor %}
    {% for table, outcome in zip(found, dbt_impact.try_queries(queries)) %}
        {% set counts = [none] if outcome['problem'] else outcome['result'].split(' ') | map('int') | list %}
        {% do table.update(problem=outcome['problem'], rows=counts[0]) %}
        {% for name, filled in zip(table['columns'], counts[1:]) %}
            {% do table['nulls'].update({name: counts[0] - filled}) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
