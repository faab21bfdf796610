{# A name in the engine's quotes, whatever it holds. `adapter.quote` escapes nothing. #}
{% macro quoted_name(name) %}
    {% set mark = adapter.quote('')[0] %}
    {{ return(mark ~ name | replace(mark, mark * 2) ~ mark) }}
{% endmacro %}


{# `relation` holds database_name, schema_name, table_name and relation_type. #}
{% macro rename_statement(relation, new_name) %}
    {{ return(adapter.dispatch('rename_statement', 'dbt_impact')(relation, new_name)) }}
{% endmacro %}

{% macro default__rename_statement(relation, new_name) %}
    {{ return(
        'alter ' ~ relation['relation_type'] ~ ' ' ~ dbt_impact.quoted_path(relation)
        ~ ' rename to ' ~ dbt_impact.quoted_name(new_name) ~ ';'
    ) }}
{% endmacro %}


{% macro drop_statement(relation) %}
    {{ return(adapter.dispatch('drop_statement', 'dbt_impact')(relation)) }}
{% endmacro %}

{% macro default__drop_statement(relation) %}
    {{ return('drop ' ~ relation['relation_type'] ~ ' ' ~ dbt_impact.quoted_path(relation) ~ ';') }}
{% endmacro %}


{% macro quoted_path(relation) %}
    {% set parts = [] %}
    {% for part in ['database_name', 'schema_name', 'table_name'] if relation[part] %}
        {% do parts.append(dbt_impact.quoted_name(relation[part])) %}
    {% endfor %}
    {{ return(parts | join('.')) }}
{% endmacro %}
