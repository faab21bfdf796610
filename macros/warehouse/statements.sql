{# Run a statement inside the connection's transaction. #}
{% macro run_statement(sql, name='impact_statement') %}
    {% set plan = dbt_impact.plannable_query(sql) %}
    {% call statement(name) %}{{ plan['sql'] }}{% endcall %}
    {% do dbt_impact.drop_scratch(plan) %}
{% endmacro %}


{# A query's rows as dicts, keyed by lower-case column name. #}
{% macro fetch_rows(sql) %}
    {% set query = dbt_impact.run_searches(sql) if '/* search by ' in sql else {'sql': sql, 'scratch': []} %}
    {% set plan = dbt_impact.plannable_query(query['sql']) %}
    {% set result = run_query(plan['sql']) %}
    {% do dbt_impact.drop_scratch({'scratch': plan['scratch'] + query['scratch']}) if plan['scratch'] or query['scratch'] %}
    {% set names = result.column_names | map('lower') | list %}
    {% set rows = [] %}
    {% for row in result.rows %}
        {% do rows.append(dict(zip(names, row))) %}
    {% endfor %}
    {# Databricks's connector may tag a time that has no zone as one in UTC. #}
    {% for name, type in zip(names, result.column_types) if type.datetime_format is defined %}
        {% for row in rows if row[name] and row[name].tzinfo %}
            {% do row.update({name: row[name].astimezone(modules.pytz.utc).replace(tzinfo=none)}) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
