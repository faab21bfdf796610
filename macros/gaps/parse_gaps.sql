{# Where the parsed lineage stops. #}
{% macro parse_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sql_sentence -%}
    {%- set assets = dbt_impact.own_ref('int_impact_assets') -%}
    {%- set parsed = dbt_impact.own_ref('stg_impact_parsed') -%}
    {%- set edges = dbt_impact.own_ref('int_impact_edges') -%}

    {%- if dbt_impact.get_var('impact_parsed_input') is none %}
    {{ gap("'no_parsed_lineage'", say(
        'Models are known at table level only. For columns, set impact_parsed_input and run `dbt-impact refresh`.'
    )) }}
    {%- else %}
    {{ gap(
        "case when cause = 'unresolved' then 'model_unresolved' else 'model_stale' end",
        "case cause when 'unresolved' then "
        ~ say('{name} is known at table level only: {parse_detail}')
        ~ " when 'not_parsed' then "
        ~ say('{name} is not in the parse, which is stale for it. Run `dbt-impact refresh`.')
        ~ " when 'macros' then "
        ~ say('A macro that {name} uses has changed, so the parse is stale for it. Run `dbt-impact refresh`.')
        ~ " when 'values' then "
        ~ say('The parse is stale for {name}, as one of these is not known to be as it was then: {parse_values}. Run `dbt-impact refresh` with the values of this run.')
        ~ " when 'v1' then "
        ~ say('{name} has changed, or uses a macro or variable, which a seed of format v1 does not record. The parse is stale for it. Run `dbt-impact refresh`.')
        ~ ' else '
        ~ say('{name} has changed since the parse, or lost rows in its seed, so the parse is stale for it. Run `dbt-impact refresh`.')
        ~ ' end',
        'asset_id',
    ) }}
    from (
        select
            assets.asset_id,
            assets.name,
            assets.parse_detail,
            nodes.parse_values,
            {# parse_fingerprints() says what the three parts of a fingerprint are. #}
            case
                when assets.parse_state != 'stale' then assets.parse_state
                when parses.fingerprint = nodes.parse_fingerprint then 'model'
                when formats.version = 'v1' then 'v1'
                when substring(parses.fingerprint, 1, 12) != substring(nodes.parse_fingerprint, 1, 12) then 'model'
                when substring(parses.fingerprint, 13, 10) != substring(nodes.parse_fingerprint, 13, 10) then 'macros'
                when nodes.parse_values is not null then 'values'
            end as cause
        from {{ assets }} as assets
        cross join (select max(fingerprint) as version from {{ parsed }} where status = 'format') as formats
        left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as nodes on assets.asset_id = nodes.asset_id
        left join (
            select target_asset_id, min(fingerprint) as fingerprint from {{ parsed }} group by target_asset_id
        ) as parses on assets.asset_id = parses.target_asset_id
        where assets.parse_state != 'resolved'
    ) as causes
    {%- endif %}

    union all
    {{ gap(
        "'model_unresolved'",
        say('The parse cannot tell which columns of {sources.name} {targets.name} reads: {edges.clause}'),
        'targets.asset_id', 'sources.asset_id',
    ) }}
    from {{ edges }} as edges
    inner join {{ assets }} as sources on edges.source_asset_id = sources.asset_id
    inner join {{ assets }} as targets on edges.target_asset_id = targets.asset_id
    where edges.derivation = 'parsed' and edges.kind = 'unknown' and edges.source_column = '*'
        and edges.narrowed_by is null and targets.parse_state = 'resolved'

    union all
    {{ gap(
        "'column_not_parsed'",
        say('The parse did not know {sources.name}.{edges.source_column}. If it is new, run `dbt-impact refresh`.'),
        'sources.asset_id', column_name='edges.source_column',
    ) }}
    from {{ edges }} as edges
    inner join {{ assets }} as sources on edges.source_asset_id = sources.asset_id
    where edges.is_doubt and edges.derivation = 'parsed' and not edges.is_source_dropped

    union all
    {{ gap(
        "'export_not_registered'",
        "case when exported.asset_type = 'sql function' then "
        ~ say('{exported.name} is called by {exports.hooks}, and may copy what it reads. Add an edge from it to what it writes.')
        ~ ' else '
        ~ say('{exported.name} is exported by {exports.hooks}. Register what receives it, with asset_type export.')
        ~ ' end',
        'exported.asset_id',
    ) }}
    from ({{ dbt_impact.hook_exports() }}) as exports
    inner join {{ assets }} as exported on exports.asset_id = exported.asset_id
    left join (
        select distinct edges.source_asset_id
        from {{ edges }} as edges
        inner join {{ assets }} as readers on edges.target_asset_id = readers.asset_id
        where (readers.asset_type = 'export' and edges.is_link)
            or (edges.source_asset_id like 'routine.%' and edges.derivation = 'asserted')
    ) as registered on exported.asset_id = registered.source_asset_id
    where registered.source_asset_id is null
{%- endmacro %}


{# Each asset that the project's `hooks` export. A procedure that they call counts, as it may write anywhere. #}
{% macro hook_exports() -%}
    {%- set parsed = dbt_impact.own_ref('stg_impact_parsed') -%}
    select target_asset_id as asset_id, detail as hooks from {{ parsed }} where status = 'export'

    union distinct

    select views.view_id as asset_id, exports.clause as hooks
    from {{ parsed }} as exports
    inner join ({{ dbt_impact.outside_views() }}) as views
        on {{ dbt_impact.regex_group('lower(exports.detail)', '^[^.]*[.][^.]*[.](.*)') }} = views.table_name
    where exports.status = 'unknown_export'
        and {{ dbt_impact.regex_group('lower(exports.detail)', '^[^.]*[.]([^.]*)') }} in ('*', views.schema_name)
{%- endmacro %}


{% macro parse_gap_types() %}
    {{ return({
        'no_parsed_lineage': {
            'scope': 'estate',
            'found_by': 'Checking the vars',
            'weakens': 'Column answers report every model as unknown',
        },
        'model_unresolved': {
            'hides': 'lineage',
            'found_by': 'dbt-impact parse',
            'weakens': 'Column answers report the model and all after it as unknown',
        },
        'model_stale': {
            'hides': 'lineage',
            'found_by': 'Comparing the parse with the project',
            'weakens': 'Column answers report the model and all after it as unknown',
        },
        'column_not_parsed': {
            'found_by': 'Comparing the parse with the warehouse',
            'weakens': 'Answers for that column report every reader as unknown',
        },
        'export_not_registered': {
            'hides': 'readers',
            'found_by': 'dbt-impact parse',
            'weakens': 'Answers that reach the asset miss whoever receives the export',
        },
    }) }}
{% endmacro %}
