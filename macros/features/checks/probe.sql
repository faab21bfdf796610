{#
    Find assets in the warehouse as it is now. `wanted` is a select of rows of impact_assets. Returns
    a probe for each asset that should have a table: its `relation`, or none, and its `columns`,
    which map the registry's names to the warehouse's.
#}
{% macro locate_tables(wanted) %}
    {% set assets = dbt_impact.fetch_rows(
        'select asset_id, database_name, schema_name, table_name from (' ~ wanted ~ ') as wanted'
        ~ ' where table_name is not null order by asset_id'
    ) %}
    {% set schemas, probes = {}, {} %}
    {% for asset in assets %}
        {% do schemas.setdefault(asset['database_name'], {}).update({asset['schema_name'] | lower: true}) %}
        {% do probes.update({asset['asset_id']: {'relation': none, 'columns': {}}}) %}
    {% endfor %}
    {% for database in schemas | list %}
        {% do schemas.update({database: schemas[database] | list}) %}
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
    {% for row in dbt_impact.fetch_rows(query) if row['asset_id'] in probes %}
        {% set probe, name = probes[row['asset_id']], row['column_name'] %}
        {% if not probe['relation'] %}
            {% do probe.update(relation=dbt_impact.quoted_path(row), type=row['relation_type']) %}
        {% endif %}
        {% do probe['columns'].update({name if row['spellings'] > 1 else name | lower: name}) %}
    {% endfor %}
    {{ return(probes) }}
{% endmacro %}


{#
    Count each probe's relation in one scan, and give the probe its `rows` and the `nulls` of each
    of its columns, or else a `problem`. No value leaves the warehouse.
#}
{% macro count_tables(probes) %}
    {% set found = probes.values() | selectattr('relation') | list %}
    {% set text = dbt_impact.sql_type('text') %}
    {% set queries = [] %}
    {% for probe in found %}
        {% set counts = ['cast(count(*) as ' ~ text ~ ')'] %}
        {% for name in probe['columns'].values() %}
            {% do counts.append('cast(count(probed.' ~ dbt_impact.quoted_name(name) ~ ') as ' ~ text ~ ')') %}
        {% endfor %}
        {# Brackets keep the expression of a very wide table within the engines' depth limits. #}
        {% set groups = counts | batch(40) | map('join', " || ' ' || ") %}
        {% do queries.append(
            'select (' ~ groups | join(") || ' ' || (") ~ ') from ' ~ probe['relation'] ~ ' as probed'
        ) %}
    {% endfor %}

    {% for probe in probes.values() %}
        {% do probe.update(rows=none, nulls={}, problem='it is not in the warehouse') %}
    {% endfor %}
    {% for probe, outcome in zip(found, dbt_impact.try_queries(queries)) %}
        {% do probe.update(problem=outcome['problem']) %}
        {% if not outcome['problem'] %}
            {% set counts = outcome['result'].split(' ') | map('int') | list %}
            {% do probe.update(rows=counts[0]) %}
            {% for name, filled in zip(probe['columns'], counts[1:]) %}
                {% do probe['nulls'].update({name: counts[0] - filled}) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
{% endmacro %}
