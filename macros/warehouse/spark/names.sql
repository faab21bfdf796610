{# A bare new name would be looked for in the session's schema. #}
{% macro spark__rename_statement(relation, new_name) %}
    {% if relation['relation_type'] == 'materialized view' %}
        {{ return(
            '-- Databricks cannot rename the materialized view ' ~ dbt_impact.quoted_path(relation) | replace('\n', ' ')
            ~ '. Create it again as ' ~ dbt_impact.quoted_name(new_name) | replace('\n', ' ') ~ ', then drop it.'
        ) }}
    {% endif %}
    {{ return(
        'alter ' ~ relation['relation_type'] ~ ' ' ~ dbt_impact.quoted_path(relation)
        ~ ' rename to ' ~ dbt_impact.quoted_path(dict(relation, table_name=new_name)) ~ ';'
    ) }}
{% endmacro %}
