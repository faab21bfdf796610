{# A name in the engine's quotes, whatever it holds. `adapter.quote` escapes nothing. #}
{% macro quoted_name(name) %}
    {% set mark = adapter.quote('')[0] %}
    {{ return(mark ~ name | replace(mark, mark * 2) ~ mark) }}
{% endmacro %}


{# Here and below, `relation` is a row of `warehouse_relations`. #}
{% macro quoted_path(relation) %}
    {% set parts = [] %}
    {% for part in ['database_name', 'schema_name', 'table_name'] if relation[part] %}
        {% do parts.append(dbt_impact.quoted_name(relation[part])) %}
    {% endfor %}
    {{ return(parts | join('.')) }}
{% endmacro %}


{# The statement that renames a relation, or a comment that says why the engine cannot. #}
{% macro rename_statement(relation, new_name) %}
    {% set type, name = relation['relation_type'], relation['table_name'] %}
    {# Snowflake stores a name that was not quoted in upper case, and the new name should be as easy to type. #}
    {% set is_folded = dbt_impact.sql_dialect()['engine'] == 'snowflake' and name == name | upper %}
    {% set sql = dbt_impact.engine_sql('rename_statement', type, relation=relation, new_name=new_name, extra={
        'type': type,
        'path': dbt_impact.quoted_path(relation),
        'quoted_name': dbt_impact.quoted_name(new_name),
        'new_path': dbt_impact.quoted_path(dict(relation, table_name=new_name | upper if is_folded else new_name)),
    }) %}
    {# A line break in a name would end the comment. #}
    {{ return(sql | replace('\n', ' ') if sql.startswith('--') else sql) }}
{% endmacro %}


{% macro drop_statement(relation) %}
    {% set extra = {'type': relation['relation_type'], 'path': dbt_impact.quoted_path(relation)} %}
    {{ return(dbt_impact.engine_sql('drop_statement', extra['type'], extra, relation=relation)) }}
{% endmacro %}
