{# ALTER TABLE renames a view too. Nothing renames a materialized view. #}
{% macro redshift__rename_statement(relation, new_name) %}
    {% if relation['relation_type'] == 'materialized view' %}
        {{ return('-- Redshift cannot rename a materialized view. Revoke SELECT on it in place of a tombstone.') }}
    {% endif %}
    {{ return(dbt_impact.default__rename_statement(dict(relation, relation_type='table'), new_name)) }}
{% endmacro %}


{% macro redshift__drop_statement(relation) %}
    {{ return(dbt_impact.default__drop_statement(relation) | replace('drop external table', 'drop table', 1)) }}
{% endmacro %}
