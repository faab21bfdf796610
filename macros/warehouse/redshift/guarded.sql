{#
    Only a stored procedure can trap an error, and not every user may create one, so these look first.
    A late-binding view that has lost its table has no columns in the catalog, and is never asked for.
#}
{% macro redshift__try_queries(queries) %}
    {% set barred = dbt_impact.barred_tables('select', modules.re.findall('"[.]"((?:[^"]|"")+)"(?![."])', queries | join(' '))) %}
    {% set outcomes, allowed, rows = [], [], [] %}
    {% for query in queries %}
        {% set problem = 'permission denied' if barred | select('in', query) | list else none %}
        {% do outcomes.append({'result': none, 'problem': problem}) %}
        {% do allowed.extend([] if problem else [query]) %}
    {% endfor %}
    {% for batch in dbt_impact.within_limits(allowed) %}
        {% do rows.extend(dbt_impact.default__try_queries(batch)) %}
    {% endfor %}
    {% for outcome, row in zip(outcomes | rejectattr('problem') | list, rows) %}
        {% do outcome.update(result=row['result']) %}
    {% endfor %}
    {{ return(outcomes) }}
{% endmacro %}


{% macro redshift__traps_data_errors() %}
    {{ return(false) }}
{% endmacro %}


{% macro redshift__can_only_read(relation) %}
    {{ return(false) }}
{% endmacro %}


{% macro redshift__insert_quietly(relation, columns, statement) %}
    {% if dbt_impact.is_barred('insert', relation) %}
        {{ return('permission denied') }}
    {% endif %}
    {{ return(dbt_impact.default__insert_quietly(relation, columns, statement)) }}
{% endmacro %}


{% macro is_barred(privilege, relation) %}
    {% set path = {'database_name': relation.database, 'schema_name': relation.schema, 'table_name': relation.identifier} %}
    {{ return(dbt_impact.quoted_path(path) in dbt_impact.barred_tables(privilege, [relation.identifier])) }}
{% endmacro %}


{# The quoted paths of this database's tables with those names on which dbt's user lacks the privilege. #}
{% macro barred_tables(privilege, names) %}
    {% set query %}
        select current_database() as database_name, schemas.nspname as schema_name, tables.relname as table_name
        from pg_class as tables
        inner join pg_namespace as schemas on tables.relnamespace = schemas.oid
        where tables.relname in {{ dbt_impact.literal_list(names | map('replace', '""', '"') | unique(case_sensitive=true)) }}
            and not (has_schema_privilege(schemas.oid, 'usage') and has_table_privilege(tables.oid, '{{ privilege }}'))
    {% endset %}
    {% set paths = [] %}
    {% for row in dbt_impact.fetch_rows(query) %}
        {% do paths.append(dbt_impact.quoted_path(row)) %}
    {% endfor %}
    {{ return(paths) }}
{% endmacro %}
