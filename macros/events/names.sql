{# Whether a dataset's namespace can be this warehouse. `impact_events_namespaces` settles it. #}
{% macro may_be_warehouse(namespace) %}
    {% set given = dbt_impact.get_var('impact_events_namespaces') %}
    {% if not given %}
        {{ return('not ' ~ dbt_impact.regex_finds(
            'lower(' ~ namespace ~ ')',
            '^(file|s3[an]?|gs|hdfs|dbfs|abfss?|wasbs?|s?ftp|https?|kafka|pubsub|mysql|mongodb|cassandra)(:|$)'
        )) }}
    {% endif %}
    {# Cleaned here, as in the events, so that no statement carries a password. #}
    {% set names = ([given] if given is string else given) | map('string') | list %}
    {% for pattern, replacement in dbt_impact.credential_patterns() %}
        {% for _ in range(names | length) %}
            {% do names.append(modules.re.sub(pattern, replacement, names.pop(0))) %}
        {% endfor %}
    {% endfor %}
    {{ return(
        'lower(' ~ dbt_impact.trim_characters(namespace, '/') ~ ') in '
        ~ dbt_impact.literal_list(names | map('trim') | map('trim', '/') | map('lower') | list)
    ) }}
{% endmacro %}


{#
    Whether dbt's integration gave this job name to work of this project. It names a node's job
    database.schema.project.node or by the node's id, and a whole command dbt-run-project.
#}
{% macro names_own_dbt_job(name) %}
    {% set project = project_name | lower %}
    {{ return(dbt_impact.regex_finds(
        'lower(' ~ name ~ ')',
        '^dbt-run-' ~ project ~ '$|^([^.]+[.][^.]+|model|seed|snapshot|source|test|unit_test)[.]('
        ~ project ~ '|dbt_impact)[.]'
    )) }}
{% endmacro %}
