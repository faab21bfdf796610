{#
    `ref` for the package's own models. Naming the package keeps a user's namesake from
    capturing it, and rendering keeps `--empty` from wrapping it in an aliased subquery.
#}
{% macro table(name) %}
    {{ return(ref('dbt_impact', name).render()) }}
{% endmacro %}


{% macro node_relation(node) %}
    {{ return(api.Relation.create(
        database=node['database'], schema=node['schema'], identifier=node['alias']
    )) }}
{% endmacro %}


{# Where this target keeps one of the package's tables. Unlike `ref`, it adds no dependency. #}
{% macro own_relation(name) %}
    {% set node = graph.nodes.get('model.dbt_impact.' ~ name) %}
    {% if not node %}
        {% do dbt_impact.fail(name ~ ' is disabled in this project. Enable the models of dbt_impact.') %}
    {% endif %}
    {{ return(dbt_impact.node_relation(node)) }}
{% endmacro %}


{# That table if this target has built it, or none. A view that `dbt clone` left holds another's memory. #}
{% macro existing_table(name) %}
    {% set relation = load_relation(dbt_impact.own_relation(name)) if execute else none %}
    {{ return(relation if relation and not relation.is_view else none) }}
{% endmacro %}
