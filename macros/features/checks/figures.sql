{% macro figure_columns() %}
    {{ return({
        'asset_id': 'text',
        'column_name': 'text',
        'measured_on': 'date',
        'row_count': 'bigint',
        'null_count': 'bigint',
        'is_unusual': 'boolean',
    }) }}
{% endmacro %}


{# The figures that are recent enough to compare with, and to keep. #}
{% macro is_recent_figure() %}
    {{ return('measured_on >= ' ~ dbt_impact.as_type(dbt_impact.days_ago_literal(35), 'date')) }}
{% endmacro %}


{#
    What is usual, as {asset_id: {column: median}}: of the row count under `*`, and else of the share
    of nulls. Of the last eight figures, those that were unusual when recorded count only if all
    were, so a week of bad days does not move the median. No rows, or only nulls, is never usual:
    where the figures show nothing else, the median is none.
#}
{% macro usual_figures(figures, wanted) %}
    {% set query %}
        with recent as (
            select
                asset_id,
                column_name,
                is_unusual,
                case
                    when column_name = '*' then nullif(row_count, 0)
                    when null_count < row_count then 1.0 * null_count / row_count
                end as figure,
                row_number() over (partition by asset_id, column_name order by measured_on desc) as age
            from {{ figures }}
            where {{ dbt_impact.is_recent_figure() }}
                and measured_on <= {{ dbt_impact.as_type(dbt_impact.now_literal(), 'date') }}
                and (column_name = '*' or row_count > 0)
                and asset_id in (select wanted.asset_id from ({{ wanted }}) as wanted)
        ),

        graded as (
            select
                asset_id,
                column_name,
                figure,
                rank() over (
                    partition by asset_id, column_name
                    order by case when figure is null then 3 when is_unusual then 2 else 1 end
                ) as grade
            from recent
            where age <= 8
        ),

        ordered as (
            select
                asset_id,
                column_name,
                figure,
                row_number() over (partition by asset_id, column_name order by figure) as place,
                count(*) over (partition by asset_id, column_name) as places
            from graded
            where grade = 1
        )

        select asset_id, column_name, avg(figure) as median
        from ordered
        where 2 * place between places and places + 2
        group by asset_id, column_name
    {% endset %}
    {% set usual = {} %}
    {% for row in dbt_impact.fetch_rows(query) %}
        {% do usual.setdefault(row['asset_id'], {}).update({
            row['column_name']: none if row['median'] is none else row['median'] | float
        }) %}
    {% endfor %}
    {{ return(usual) }}
{% endmacro %}


{#
    Count the tier 1 assets and their ancestors that have no figures yet today, and return their
    probes. A table is counted once a day, so the day's first figures stand.
#}
{% macro count_due_tables() %}
    {% set is_on = dbt_impact.get_var('impact_record_figures') %}
    {% if is_on is not none and not dbt_impact.flag_argument('impact_record_figures', is_on) %}
        {{ return({}) }}
    {% endif %}

    {% set figures = dbt_impact.existing_table('impact_figures') %}
    {% set today = dbt_impact.as_of().date().isoformat() %}
    {% set assets = dbt_impact.own_relation('int_impact_assets') %}
    {% set query %}
        with recursive starts as (
            select asset_id, 0 as hops, {{ dbt_impact.null_as() }} as path from {{ assets }} where tier = 1
        ),

        {# Postgres needs one collation in a recursive query, so each id is taken from the assets. #}
        links as (
            select sources.asset_id as source_asset_id, edges.target_asset_id
            from {{ dbt_impact.own_relation('int_impact_edges') }} as edges
            inner join {{ assets }} as sources on edges.source_asset_id = sources.asset_id
            where edges.is_link
        ),

        {{ dbt_impact.search_ctes(
            'starts',
            'select links.source_asset_id as asset_id, frontier.hops + 1 as hops, frontier.path'
            ~ ' from frontier inner join links on frontier.asset_id = links.target_asset_id',
            ['asset_id'],
        ) }}

        select assets.asset_id
        from {{ assets }} as assets
        inner join walk on assets.asset_id = walk.asset_id
        where assets.table_name is not null
        {% if figures %}
            and assets.asset_id not in (
                select figures.asset_id from {{ figures }} as figures where figures.measured_on = '{{ today }}'
            )
        {% endif %}
    {% endset %}
    {% set due = dbt_impact.fetch_rows(query) | map(attribute='asset_id') | list %}
    {% set probes = dbt_impact.locate_tables(dbt_impact.assets_among(assets, due)) if due else {} %}
    {% set is_thrifty = is_on is none and dbt_impact.bills_for_scans() %}
    {% set traps_errors = dbt_impact.traps_data_errors() %}
    {% for asset_id, probe in probes.items() | list %}
        {% set is_table = probe['type'] == 'table' %}
        {% if is_on is none and not is_table and (is_thrifty or not traps_errors or probe['type'] == 'external table') %}
            {# Nobody asked for a daily scan that is billed by the byte, or that could fail the refresh. #}
            {% do probes.pop(asset_id) %}
        {% elif is_thrifty or not (is_table or traps_errors) %}
            {# A row count is free for a table, and does not compute the columns of a view. #}
            {% do probe.update(columns={}) %}
        {% endif %}
    {% endfor %}
    {% do dbt_impact.count_tables(probes) %}
    {{ return(probes) }}
{% endmacro %}


{# The new rows of impact_figures. #}
{% macro figure_rows() %}
    {% set probes = dbt_impact.count_due_tables() %}
    {% set figures = dbt_impact.existing_table('impact_figures') %}
    {% set wanted = dbt_impact.assets_among(dbt_impact.own_relation('int_impact_assets'), probes | list) %}
    {% set usual = dbt_impact.usual_figures(figures, wanted) if figures and probes else {} %}
    {% set today = dbt_impact.as_of().date().isoformat() %}

    {% set rows = [] %}
    {% for asset_id, probe in probes.items() if not probe['problem'] %}
        {% set unusual = dbt_impact.check_findings(probe, usual.get(asset_id, {}))
            | selectattr('is_clear') | map(attribute='column') | list %}
        {% for column in [none] + probe['nulls'] | list %}
            {% do rows.append({
                'asset_id': asset_id,
                'column_name': column or '*',
                'measured_on': today,
                'row_count': probe['rows'],
                'null_count': probe['nulls'].get(column),
                'is_unusual': column in unusual,
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{% macro assets_among(assets, asset_ids) %}
    {{ return('select * from ' ~ assets ~ ' where asset_id in ' ~ dbt_impact.literal_list(asset_ids)) }}
{% endmacro %}
