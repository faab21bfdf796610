{#
    The shape of stg_impact_events. Each `fact` fills the columns that it needs:
      event        one event of a run; a job or dataset event is a run of its own
      input        a dataset that the run read
      output       a dataset that the run wrote, or that a dataset event is about
      field        a column in the schema of an output
      input_field  a column in the schema of an input
      lineage      a column of an output, or `*` for its rows, and the source column behind it
      first_write  when any run first wrote a column of a dataset
      alias        a table name (the source) under which a dataset is known as well
      malformed    how many events of the input have one problem
    `emitter_key` is the job, or the dataset of a dataset event.
#}
{% macro event_fact_columns() %}
    {{ return({
        'fact': 'text',
        'emitter_key': 'text',
        'run_id': 'text',
        'parent_run_id': 'text',
        'event_hash': 'text',
        'event_type': 'text',
        'event_at': 'timestamp',
        'job_type': 'text',
        'is_from_dbt': 'boolean',
        'has_extraction_error': 'boolean',
        'namespace': 'text',
        'name': 'text',
        'dataset_key': 'text',
        'column_name': 'text',
        'source_namespace': 'text',
        'source_name': 'text',
        'source_key': 'text',
        'source_column': 'text',
        'kind': 'text',
        'clause': 'text',
        'is_vague': 'boolean',
        'owner': 'text',
        'description': 'text',
        'problem': 'text',
        'events': 'bigint',
    }) }}
{% endmacro %}


{# A select list in that shape. `named` columns are taken as they are, and `given` ones are SQL. #}
{% macro select_event_fact(fact, named, given={}) -%}
    {%- set given = dict(given, fact=fact) -%}
    select
    {%- for name, type in dbt_impact.event_fact_columns().items() %}
        cast({{ name if name in named else given.get(name, 'null') }} as {{ dbt_impact.sql_type(type) }}) as {{ name }}
        {{- ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# The id of a job or a dataset. Producers disagree on case, quotes and slashes. #}
{% macro event_key(type, namespace, name) -%}
    '{{ type }}.' || lower(
        {{ dbt_impact.trim_characters(namespace, '/') }} || '/'
        || {{ dbt_impact.trim_characters(dbt_impact.without_quotes(name), '/') }}
    )
{%- endmacro %}
