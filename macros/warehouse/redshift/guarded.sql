{#
    Only a stored procedure can trap an error, and not every user may create one, so this looks first.
    A late-binding view that has lost its table has no columns in the catalog, and is never asked for.
#}
{% macro redshift_try_queries(queries) %}
    {% set tables = modules.re.findall('"[.]"((?:[^"]|"")+)"(?![."])', queries | join(' ')) %}
    {% set barred = dbt_impact.barred_tables('select', tables) %}
    {% set outcomes, allowed, rows = [], [], [] %}
    {% for query in queries %}
        {% set problem = 'permission denied' if barred | select('in', query) | list else none %}
        {% do outcomes.append({'result': none, 'problem': problem}) %}
        {% do allowed.extend([] if problem else [query]) %}
    {% endfor %}
    {% for batch in dbt_impact.within_limits(allowed) %}
        {% do rows.extend(dbt_impact.run_as_one(batch)) %}
    {% endfor %}
    {% for outcome, row in zip(outcomes | rejectattr('problem') | list, rows) %}
        {% do outcome.update(result=row['result']) %}
    {% endfor %}
    {{ return(outcomes) }}
{% endmacro %}


{#
    The quoted paths of this database's tables with those names on which dbt's user lacks the privilege.
    With a `relation`, only that one's.
#}
{% macro barred_tables(privilege, names, relation=none) %}
    {% set names = names | map('replace', '""', '"') | unique(case_sensitive=true) %}
    {% set query %}
        select current_database() as database_name, schemas.nspname as schema_name, tables.relname as table_name
        from pg_class as tables
        inner join pg_namespace as schemas on tables.relnamespace = schemas.oid
        where tables.relname in {{ dbt_impact.literal_list(names) }}
            and not (has_schema_privilege(schemas.oid, 'usage') and has_table_privilege(tables.oid, '{{ privilege }}'))
    {% endset %}
    {% set paths = [] %}
    {% for row in dbt_impact.fetch_rows(query)
        if not relation or row.values() | list == [relation.database, relation.schema, relation.identifier] %}
        {% do paths.append(dbt_impact.quoted_path(row)) %}
    {% endfor %}
    {{ return(paths) }}
{% endmacro %}
