{# What `impact` and `impact_trace` share: the question, its walk, and the gaps on its path. #}

{# The `subjects` that a walk starts from, and the answer's `keys` that say what was asked. #}
{% macro find_question(registry, table, column, term) %}
    {% set table = dbt_impact.text_argument('table', table) %}
    {% set term = dbt_impact.text_argument('term', term) %}
    {% if table and term %}
        {% do dbt_impact.raise_error(
            'give table or term, not both. A term stands for the columns that the glossary maps it to.'
        ) %}
    {% elif term and column is not none %}
        {% do dbt_impact.raise_error('column goes with table, not with term. A term names its own columns.') %}
    {% elif term %}
        {% set asked = dbt_impact.term_question(registry, term) %}
        {% set keys = dbt_impact.question_keys(asked['subjects'][0], asked['subjects'], none) %}
        {{ return({'subjects': asked['subjects'], 'keys': dict(keys, **asked['keys'])}) }}
    {% elif not table %}
        {% do dbt_impact.raise_error(
            "table is required, as in --args '{table: ...}', or else a glossary term, as in '{term: ...}'."
        ) %}
    {% endif %}

    {% set assets = dbt_impact.registry_table(registry, 'impact_assets') %}
    {% set present = dbt_impact.asset_named(assets, table) %}

    {#
        The name may be that of an asset that has left the project. A deleted model's name may also lead to a
        source's table now, or to the asset that its row in the assets input registers. Either could be meant,
        so the answer then covers both.
    #}
    {% set built = "assets.resource_type in ('model', 'seed', 'snapshot')" %}
    {% set could_be_meant = '1 = 1' if not present
        else '(' ~ built ~ " or assets.resource_type = 'source')" if present['resource_type'] == 'registered'
        else built if present['resource_type'] == 'source' and '.' not in table
        else none %}
    {# The first release has no such table until it is refreshed. The table also holds what has just come back. #}
    {% set memory = could_be_meant and load_relation(dbt_impact.registry_relation('impact_departed_assets')) %}
    {% set departed = memory and dbt_impact.asset_named(
        memory, table, could_be_meant ~ ' and assets.asset_id not in (select kept.asset_id from ' ~ assets ~ ' as kept)'
    ) %}
    {% if departed %}
        {% do departed.update(has_left=true) %}
        {% do registry.update(departed={departed['asset_id']: departed}) %}
    {% endif %}

    {% set asset = departed or present or dbt_impact.find_asset(registry, table) %}
    {% set subjects = dbt_impact.find_subjects(registry, asset, column) %}
    {% for subject in (subjects | list if departed and present else []) %}
        {% do subjects.append(dict(subject, asset_id=present['asset_id'], asset=present, has_left=false)) %}
    {% endfor %}
    {{ return({'subjects': subjects, 'keys': dbt_impact.question_keys(asset, subjects, column)}) }}
{% endmacro %}


{# Split hits at `max_hops`. The walk itself is never cut, so what lies beyond is never "unaffected". #}
{% macro within_hops(hits, max_hops) %}
    {% set limit = dbt_impact.count_argument('max_hops', max_hops) %}
    {% set beyond = hits | selectattr('hops', 'gt', limit) | list if limit else [] %}
    {{ return({
        'shown': hits | selectattr('hops', 'le', limit) | list if limit else hits,
        'keys': {'max_hops': limit, 'truncated': beyond | length > 0, 'beyond_max_hops': beyond | length},
        'gaps': [dbt_impact.answer_gap(
            'truncated', 'max_hops: ' ~ limit ~ ' cut the answer; ' ~ beyond | length ~ ' more lie further on.'
        )] if beyond else [],
    }) }}
{% endmacro %}


{# The gaps that bear on this question: those of its subjects, and of the assets that its walk reached. #}
{% macro question_gaps(registry, direction, subjects, hits) %}
    {% set columns = subjects | map(attribute='column') | reject('eq', '*') | list %}
    {% set on_path = set(columns).union(*hits | map(attribute='columns')) %}
    {% set asset_ids = (subjects + hits) | map(attribute='asset_id') | unique(case_sensitive=true) | list %}
    {% set gaps = subjects | map(attribute='gaps') | select | sum(start=[]) | list %}
    {% for subject in subjects if subject['column_state'] == 'unverified' %}
        {% do gaps.append(dbt_impact.answer_gap(
            'column_unverified',
            'The last refresh could not see ' ~ subject['name'] ~ '.' ~ subject['column'] ~ ' in the warehouse. '
                ~ ('Once it is built, run: ' ~ dbt_impact.refresh_command() if subject['is_parsed']
                    else 'Check the spelling.' ~ subject['suggestion'] | default('')),
            subject['asset_id'],
        )) %}
    {% endfor %}

    {% set about_one_column = ['column_not_parsed', 'list_predates_column'] %}
    {% set about_columns = ['no_column_list', 'no_parsed_lineage', 'bi_unresolved'] + about_one_column %}
    {# What the model in question reads does not decide who reads it, unless it can read its own table. #}
    {% set origins = subjects | rejectattr('asset_id', 'in', hits | map(attribute='asset_id') | list)
        | selectattr('asset.materialization', 'in', ['table', 'view', 'ephemeral'])
        | map(attribute='asset_id') | list %}
    {% for gap in dbt_impact.gaps_on(registry, asset_ids) if not (
        (direction == 'upstream' and gap['hides'] == 'readers')
        or (direction == 'downstream' and not columns and gap['gap_type'] in about_columns)
        or (direction == 'downstream' and gap['gap_type'] == 'model_stale' and gap['asset_id'] in origins)
        or (gap['gap_type'] in about_one_column and gap['column_name'] not in on_path)
    ) %}
        {% do gaps.append(gap) %}
    {% endfor %}
    {{ return(gaps) }}
{% endmacro %}


{# Each hit counts once: as unknown if any of its effects is, and else as direct, inherited or blocked. #}
{% macro count_hits(hits) %}
    {% set counts = {'direct': 0, 'inherited': 0, 'unknown': 0, 'blocked': 0} %}
    {% for effects, alike in hits | groupby('effects') %}
        {% set class = 'unknown' if 'unknown' in effects
            else 'direct' if effects | reject('in', counts) | list else effects[0] %}
        {% do counts.update({class: counts[class] + alike | length}) %}
    {% endfor %}
    {{ return(counts) }}
{% endmacro %}
