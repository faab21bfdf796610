{#
    One of the state tables of OpenLineage events, as a subquery that needs an alias. Its rows count with
    or without impact_events_input, and also while the first release's stg_impact_events still holds them.

    With `stored`, it is the table as the last refresh left it, with no `ref`. That is how a state table
    reads itself, and how an operation reads one, which also passes `registry_path()` as `path`.
#}
{% macro event_table(name, stored=false, path=none) %}
    {% set run = {'emitter_key': 'text', 'run_id': 'text'} %}
    {% set about = {'namespace': 'text', 'name': 'text', 'owner': 'text', 'description': 'text'} %}
    {% set source = {'source_key': 'text', 'source_namespace': 'text', 'source_name': 'text'} %}
    {% set column = {'dataset_key': 'text', 'column_name': 'text'} %}
    {# Each table's columns, and the values of `fact` under which the first release kept its rows. #}
    {% set columns, facts = {
        'impact_events': (dict(
            run, parent_run_id='text', event_hash='text', event_type='text', event_at='timestamp', job_type='text',
            is_from_dbt='boolean', has_extraction_error='boolean', lineage_state='text', **about
        ), "'event'"),
        'impact_event_datasets': (dict(run, side='text', dataset_key='text', **about), "'input', 'output'"),
        'impact_event_fields': (dict(run, is_input='boolean', **column), "'field'"),
        'impact_event_lineage': (dict(
            dict(run, **column), source_column='text', kind='text', clause='text', is_vague='boolean', **source
        ), "'lineage'"),
        'impact_dataset_aliases': (dict(source, dataset_key='text'), "'alias'"),
        'impact_first_writes': (dict(column, written_at='timestamp'), none),
    }[name] %}
    {% set formerly = facts and {
        'table': 'stg_impact_events',
        'where': 'fact in (' ~ facts ~ ')',
        'renamed': {'side': 'fact', 'lineage_state': 'standing'},
        'always': stored,
    } %}
    {{ return('(' ~ (
        dbt_impact.last_built(name, columns, formerly, path) if stored
        else dbt_impact.state_rows(name, columns, 'impact_events_input', formerly)
    ) ~ ')') }}
{% endmacro %}


{#
    Whether there may be any event. Most projects have none, and skip the longest queries of a refresh.
    It is true while dbt parses, so that dbt sees every `ref`.
#}
{% macro has_events() %}
    {% if not execute or dbt_impact.is_set('impact_events_input') %}
        {{ return(true) }}
    {% elif not dbt_impact.is_reading()
        or not (dbt_impact.existing_table('impact_events') or dbt_impact.existing_table('stg_impact_events')) %}
        {{ return(false) }}
    {% endif %}
    {% set events = dbt_impact.event_table('impact_events', stored=true) %}
    {{ return(dbt_impact.fetch_rows('select 1 as found from ' ~ events ~ ' as events limit 1') | length > 0) }}
{% endmacro %}
