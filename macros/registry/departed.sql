{# What each refresh takes over from the one before, for a column and for an edge. #}
{% macro remembered_column_fields() %}
    {{ return({
        'asset_id': 'text',
        'column_name': 'text',
        'data_type': 'text',
        'column_state': 'text',
        'first_seen_at': 'timestamp',
        'last_seen_at': 'timestamp',
        'is_parsed': 'boolean',
        'was_parsed': 'boolean',
        'is_leaving': 'boolean',
    }) }}
{% endmacro %}


{% macro remembered_edge_fields() %}
    {{ return({
        'source_asset_id': 'text',
        'source_column': 'text',
        'target_asset_id': 'text',
        'target_column': 'text',
        'kind': 'text',
        'derivation': 'text',
        'clause': 'text',
        'narrowed_by': 'text',
        'last_seen_at': 'timestamp',
        'is_doubt': 'boolean',
        'is_link': 'boolean',
        'is_remembered': 'boolean',
        'is_source_dropped': 'boolean',
        'is_target_dropped': 'boolean',
    }) }}
{% endmacro %}


{#
    The asset of that name that has left the registry, and is of one of the `types` if they are given, or none.
    From then on `find_asset` knows its id too. The table is missing until this release has refreshed, and
    also holds what has just come back.
#}
{% macro departed_asset_named(registry, name, types=none) %}
    {% set departed = load_relation(dbt_impact.registry_relation('impact_departed_assets')) %}
    {% set present = dbt_impact.registry_table(registry, 'impact_assets') %}
    {% set asset = dbt_impact.asset_named(
        departed, name, 'assets.asset_id not in (select present.asset_id from ' ~ present ~ ' as present)'
            ~ (' and assets.resource_type in ' ~ dbt_impact.literal_list(types) if types else '')
    ) if departed else none %}
    {% if asset %}
        {% do asset.update(has_left=true) %}
        {% do registry.update(departed={asset['asset_id']: asset}) %}
    {% endif %}
    {{ return(asset) }}
{% endmacro %}


{#
    The `assets` and `edges` for a walk from an asset that has left: today's graph, and what left
    together with an asset. A model that has left too is walked through and not listed.
#}
{% macro graph_with_departed(registry, direction) %}
    {% set fields = dbt_impact.answer_fields() | reject('eq', 'selector') | join(', ') %}
    {% set present = dbt_impact.registry_table(registry, 'impact_assets') %}
    {% set assets %}(
        select {{ fields }}, selector, is_hidden
        from {{ present }}
        union all
        select {{ fields }}, {{ dbt_impact.null_as() }}, {{ "audience = 'pipeline'" if direction == 'downstream' else 'false' }}
        from {{ dbt_impact.registry_table(registry, 'impact_departed_assets') }}
        where asset_id not in (select present.asset_id from {{ present }} as present)
    ){% endset %}
    {% set fields = dbt_impact.remembered_edge_fields() | reject('eq', 'is_doubt') | join(', ') %}
    {% set edges %}(
        select {{ fields }}
        from {{ dbt_impact.registry_table(registry, 'impact_edges') }}
        union all
        select {{ fields }}
        from {{ dbt_impact.registry_table(registry, 'impact_departed_edges') }}
        where left_with_{{ 'source' if direction == 'downstream' else 'target' }}
            and (not is_remembered or narrowed_by is null)
    ){% endset %}
    {{ return({'assets': assets, 'edges': edges}) }}
{% endmacro %}
