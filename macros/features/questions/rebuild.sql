{#
    The affected models whose stored rows an ordinary build leaves as they are, each with its `repair`:
      full_refresh  `--full-refresh` builds it anew from what its parents hold now
      by_hand       dbt will not do that: it is a snapshot, or its config says `full_refresh: false`
#}
{% macro keeping_bad_rows(hits) %}
    {% set rebuilt_whole = ['view', 'table', 'ephemeral', 'external', 'materialized_view', 'dynamic_table'] %}
    {% set keeping = [] %}
    {% for hit in hits | selectattr('selector') | rejectattr('materialization', 'in', rebuilt_whole)
        if hit['effects'] | reject('in', ['mention', 'blocked']) | list %}
        {% set config = graph.nodes.get(hit['asset_id'], {}).get('config', {}) %}
        {% do keeping.append({
            'asset_id': hit['asset_id'],
            'name': hit['name'],
            'materialization': hit['materialization'],
            'repair': 'by_hand' if hit['resource_type'] == 'snapshot' or config.get('full_refresh') is false else 'full_refresh',
        }) %}
    {% endfor %}
    {{ return(keeping) }}
{% endmacro %}
