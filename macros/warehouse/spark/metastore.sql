{# dbt-spark names no database, and dbt-databricks calls a workspace's own metastore this. #}
{% macro is_metastore(database) %}
    {{ return(target.type == 'spark' or (database or 'hive_metastore') | lower == 'hive_metastore') }}
{% endmacro %}


{#
    A select of what a Hive metastore holds in `schemas`, where none in place of a list means every
    schema. `show` cannot be a subquery, so it is run here, once a schema, and its rows are written out.
#}
{% macro metastore_relations(schemas, with_columns=false, with_definitions=false) %}
    {% set relations = [] %}
    {% for database, wanted in schemas.items() if execute and dbt_impact.is_metastore(database) %}
        {% set catalog = 'hive_metastore' if target.type == 'databricks' else '' %}
        {% for schema in run_query('show schemas' ~ (' in ' ~ catalog if catalog else '')).columns[0].values()
            | map('trim', '`') if wanted is none or schema | lower in wanted | map('lower') %}
            {% set path = dbt_impact.quoted_path({'database_name': catalog, 'schema_name': schema}) %}
            {% for _, name, is_temporary, information in run_query('show table extended in ' ~ path ~ " like '*'").rows
                if not is_temporary %}
                {% set is_view = '\nType: VIEW\n' in information %}
                {% set relation = {
                    'database_name': database or none,
                    'schema_name': schema,
                    'table_name': name,
                    'relation_type': 'view' if is_view else 'table',
                } %}
                {% if with_columns %}
                    {% do relation.update(columns=dbt_impact._metastore_columns(relation, information)) %}
                {% elif with_definitions and is_view %}
                    {% do relation.update(definition=modules.re.split(
                        '\\nView (?:Original Text|Schema Mode|Catalog and Namespace|Query Output Columns): ',
                        information.partition('\nView Text: ')[2]
                    )[0]) %}
                {% endif %}
                {% do relations.append(relation) if is_view or not with_definitions %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(
        'select inline(from_json(' ~ dbt_impact.sql_literal(tojson(relations)) ~ ", 'array<struct<"
        ~ 'database_name string, schema_name string, table_name string, relation_type string, definition string,'
        ~ " columns array<struct<column_name string, data_type string, position int>>>>'))"
    ) }}
{% endmacro %}


{# Outside Databricks, a metastore does not hold a Delta table's columns, and the table is asked. #}
{% macro _metastore_columns(relation, information) %}
    {% set found = modules.re.findall(
        '(?m)^ \\|-- (.+): (\\S.*) \\(nullable = \\w+\\)$', information.rpartition('\nSchema: root')[2]
    ) %}
    {% if not found or '\nProvider: delta' in information and target.type == 'spark' %}
        {% set found = [] %}
        {% for row in run_query('describe query select * from ' ~ dbt_impact.quoted_path(relation)).rows %}
            {% do found.append(row[:2]) %}
        {% endfor %}
    {% endif %}
    {% set columns = [] %}
    {% for name, type in found %}
        {% do columns.append({'column_name': name, 'data_type': type, 'position': loop.index}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}
