{#
    `ref` for the package's own models. Naming the package keeps a user's namesake from
    capturing it, and rendering keeps `--empty` from wrapping it in an aliased subquery.
#}
{% macro own_ref(name) %}
    {{ return(ref('dbt_impact', name).render()) }}
{% endmacro %}


{% macro node_relation(node) %}
    {{ return(api.Relation.create(
        database=node['database'], schema=node['schema'], identifier=node['alias']
    )) }}
{% endmacro %}


{#
    Where this target keeps one of the package's tables. Unlike `ref`, it adds no dependency. A model
    that is disabled, or that an earlier release had, is not in dbt's graph, so its alias is formed
    like that of impact_refresh.
#}
{% macro own_relation(name) %}
    {% set node = graph.nodes.get('model.dbt_impact.' ~ name) %}
    {% set refresh = graph.nodes.get('model.dbt_impact.impact_refresh') %}
    {% if not (node or refresh) %}
        {% do dbt_impact.raise_error(name ~ ' is disabled in this project. Enable the models of dbt_impact.') %}
    {% endif %}
    {{ return(dbt_impact.node_relation(node or dict(
        refresh, alias=refresh['alias'] | replace('impact_refresh', name) | replace('IMPACT_REFRESH', name | upper)
            if 'impact_refresh' in refresh['alias'] | lower else name
    ))) }}
{% endmacro %}


{#
    That table if it has been built, or none. `path` moves it to another registry. A view that
    `dbt clone` left holds another target's memory, which a build must not take for its own.
#}
{% macro existing_table(name, path=none) %}
    {% set relation = load_relation(dbt_impact.own_relation(name).incorporate(path=path or {})) if execute else none %}
    {{ return(relation if relation and (path is not none or not relation.is_view) else none) }}
{% endmacro %}
