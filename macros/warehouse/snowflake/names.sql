{# A bare new name would move the table to the session's schema. Unquoted names are upper case. #}
{% macro snowflake__rename_statement(relation, new_name) %}
    {% set name = new_name | upper if relation['table_name'] == relation['table_name'] | upper else new_name %}
    {{ return(
        'alter ' ~ relation['relation_type'] | replace('external ', '') ~ ' ' ~ dbt_impact.quoted_path(relation)
        ~ ' rename to ' ~ dbt_impact.quoted_path(dict(relation, table_name=name)) ~ ';'
    ) }}
{% endmacro %}
