{# Faults in the edges that people wrote, and edges that nobody wrote. #}
{% macro edge_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sql_sentence -%}
    {%- set assertions = dbt_impact.own_ref('int_impact_assertions') -%}
    {%- set assets = dbt_impact.own_ref('int_impact_assets') -%}
    {%- set edges = dbt_impact.own_ref('int_impact_edges') -%}

    {%- for side, other in [('source', 'target'), ('target', 'source')] %}
    {%- set edge = 'The edge from "{source_asset}" to "{target_asset}" ({stated_in}) ' %}
    {{ gap(
        "case when stated_in in ('meta', 'meta.source_columns') then 'invalid_value' else 'unknown_edge_" ~ side ~ "' end",
        'case when ' ~ side ~ '_tied_between is null then '
        ~ say(edge ~ 'has a ' ~ side ~ ' that is no asset. Correct the name, or register it.')
        ~ ' else '
        ~ say(edge ~ 'has a ' ~ side ~ ' that could be {' ~ side ~ '_tied_between}. Use one of those ids.')
        ~ ' end',
        other ~ '_asset_id',
    ) }}
    from {{ assertions }}
    where {{ side }}_asset_id is null

    union all
    {{ gap("'table_in_other_schema'", dbt_impact.assumption_text('assumed_' ~ side, side ~ '_asset_id'), side ~ '_asset_id') }}
    from {{ assertions }}
    where assumed_{{ side }} is not null
    group by assumed_{{ side }}, {{ side }}_asset_id

    union all
    {{ gap(
        "'edge_on_missing_column'",
        say(edge ~ 'names {known.column_name}, which {' ~ side ~ '_asset} does not have. Correct or remove it.'),
        'target_asset_id', 'source_asset_id', 'known.column_name',
    ) }}
    from {{ assertions }} as assertions
    inner join {{ dbt_impact.own_ref('int_impact_columns') }} as known
        on assertions.{{ side }}_asset_id = known.asset_id and assertions.{{ side }}_column = known.column_name
    where known.column_state = 'dropped'

    union all
    {%- endfor %}
    {{ gap(
        "'invalid_value'",
        say('The edge from "{source_asset}" to "{target_asset}" has the kind "{typed_kind}".'
            ~ ' Use copy, transform, inspect, mention, read or unknown.'),
        'target_asset_id', 'source_asset_id',
    ) }}
    from {{ assertions }}
    where typed_kind != kind and coalesce(assumed_source, assumed_target) is null

    union all
    {{ gap(
        "'invalid_value'",
        say('The edge from "{source_asset}" to "{target_asset}" has complete "{typed_complete}". Use true or false.'),
        'target_asset_id', 'source_asset_id',
    ) }}
    from {{ assertions }}
    where is_complete is null

    union all
    {{ gap(
        "'list_predates_column'",
        say('The list of {assertions.target_asset} names {gone.column_name}, which went when or before'
            ~ ' {newer.column_name} came. If that was a rename, update the list.'),
        'assertions.target_asset_id', 'assertions.source_asset_id', 'newer.column_name',
    ) }}
    from {{ assertions }} as assertions
    inner join {{ dbt_impact.own_ref('int_impact_columns') }} as gone
        on assertions.source_asset_id = gone.asset_id and assertions.source_column = gone.column_name
    inner join {{ dbt_impact.own_ref('int_impact_columns') }} as newer on gone.asset_id = newer.asset_id
    where gone.column_state = 'dropped' and newer.first_seen_at > gone.last_seen_at

    union all
    {{ gap(
        "'no_column_list'",
        say('{targets.name} has no list of the columns that it reads from {sources.name}. Add one (docs/registering.md in dbt_impact).'),
        'targets.asset_id', 'sources.asset_id',
    ) }}
    from {{ edges }} as edges
    inner join {{ assets }} as sources on edges.source_asset_id = sources.asset_id
    inner join {{ assets }} as targets on edges.target_asset_id = targets.asset_id
    where edges.kind = 'unknown' and edges.source_column = '*' and edges.narrowed_by is null
        and (targets.parse_state is null or edges.derivation not in ('declared', 'parsed'))

    union all
    {{ gap(
        "'asset_without_edges'",
        say('{assets.name} is in the assets input, but matches no dbt node and has no edge.'
            ~ ' Correct its name, or say what it reads.'),
        'assets.asset_id',
    ) }}
    from {{ assets }} as assets
    left join ({{ dbt_impact.linked_assets() }}) as linked on assets.asset_id = linked.asset_id
    where assets.resource_type = 'registered' and linked.asset_id is null and assets.tombstoned_on is null
{%- endmacro %}


{% macro edge_gap_types() %}
    {{ return({
        'unknown_edge_source': {
            'severity': 'error', 'scope': 'estate', 'hides': 'lineage',
            'found_by': 'Checking the edges',
            'weakens': "Any answer may miss the edge's target",
        },
        'unknown_edge_target': {
            'severity': 'error', 'hides': 'readers',
            'found_by': 'Checking the edges',
            'weakens': "Answers that reach the edge's source miss a reader",
        },
        'asset_without_edges': {
            'scope': 'estate', 'hides': 'readers',
            'found_by': 'Checking the edges',
            'weakens': 'No answer can include the asset',
        },
        'edge_on_missing_column': {
            'found_by': 'Comparing the edges with the warehouse',
            'weakens': "Column answers for the edge's source",
        },
        'list_predates_column': {
            'hides': 'readers',
            'found_by': 'Comparing the edges with the warehouse',
            'weakens': 'Answers for the newer column may miss the reader',
        },
        'table_in_other_schema': {
            'hides': 'lineage',
            'found_by': 'Comparing the inputs with the relations of this target',
            'weakens': 'Answers that reach the table assume that the name means it',
        },
        'no_column_list': {
            'found_by': 'Checking the edges',
            'weakens': 'Column answers report the reader as unknown',
        },
    }) }}
{% endmacro %}
