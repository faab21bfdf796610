{# Only a table can be renamed. Anything else is made again under the new name, and then dropped. #}
{% macro bigquery__rename_statement(relation, new_name) %}
    {% set type, path = relation['relation_type'], dbt_impact.quoted_path(relation) %}
    {% set renamed = dbt_impact.quoted_path(dict(relation, table_name=new_name)) %}
    {% if type == 'table' %}
        {{ return('alter table ' ~ path ~ ' rename to ' ~ dbt_impact.quoted_name(new_name) ~ ';') }}
    {% elif type == 'snapshot table' %}
        {% set create = 'create snapshot table ' ~ renamed ~ ' clone ' ~ path %}
    {% else %}
        {% set create = 'execute immediate (select '
            ~ dbt_impact.replace_matches('ddl', '^(CREATE [A-Z ]+) \\S*?`[^`]+`\\S*', '\\1 ' ~ renamed)
            ~ ' from ' ~ dbt_impact.quoted_path(dict(relation, table_name=none)) ~ '.INFORMATION_SCHEMA.TABLES'
            ~ ' where table_name = ' ~ dbt_impact.sql_literal(relation['table_name']) ~ ')' %}
    {% endif %}
    {{ return(create ~ '; ' ~ dbt_impact.drop_statement(relation)) }}
{% endmacro %}
