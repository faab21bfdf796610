{# A question about a term. Its `subjects` are all the columns that the glossary maps it to. #}
{% macro term_question(registry, term) %}
    {% set glossary = dbt_impact.registry_table(registry, 'impact_glossary') %}
    {% set query %}
        select
            assets.*,
            glossary.term,
            glossary.column_name as mapped_column,
            glossary.mapping_state,
            glossary.definition,
            glossary.is_ambiguous,
            glossary.refreshed_at as mapped_at,
            coalesce(glossary.table_name, 'no table')
            || coalesce('.' || nullif(glossary.column_name, '*'), '') as place,
            glossary.origin_table_name || coalesce('.' || nullif(glossary.origin_column, '*'), '') as origin,
            known.last_seen_at as column_last_seen_at,
            known.is_parsed as is_column_parsed
        from {{ glossary }} as glossary
        left join {{ dbt_impact.registry_table(registry, 'impact_assets') }} as assets
            on glossary.asset_id = assets.asset_id
        left join {{ dbt_impact.registry_table(registry, 'impact_columns') }} as known
            on glossary.asset_id = known.asset_id and glossary.column_name = known.column_name
        where lower(glossary.term) = lower({{ dbt_impact.sql_literal(term) }})
        order by case when glossary.column_name = '*' then 1 else 0 end, glossary.table_name, glossary.column_name
    {% endset %}
    {% set rows = dbt_impact.fetch_rows(query) %}
    {% do dbt_impact.raise_error(
        'the glossary of ' ~ registry['name'] ~ ' has no term "' ~ term ~ '".'
        ~ (dbt_impact.did_you_mean(term, 'select term as name from ' ~ glossary)
            or " Terms come from impact_glossary_input and from a column's meta.term; impact_glossary lists them.")
        ~ dbt_impact.refresh_hint(registry)
    ) if not rows %}

    {% set subjects, mappings, missing = [], [], [] %}
    {% for row in rows %}
        {% if row['asset_id'] is none or row['mapping_state'] == 'no_such_column' %}
            {% do missing.append(row['place']) %}
        {% else %}
            {% set column = {'asset_id': row['asset_id'], 'name': row['name'], 'column': row['mapped_column']} %}
            {% set is_unverified = row['mapping_state'] == 'unverified' and row['is_column_parsed'] is none %}
            {% do mappings.append(dict(column, definition=row['definition'], origin=row['origin'])) %}
            {% do subjects.append(dict(column, asset=row, is_unverified=is_unverified)) %}
            {% do subjects[-1].update(
                column_state=row['mapping_state'],
                last_seen_at=dbt_impact.iso_time(row['column_last_seen_at']),
                is_parsed=row['is_column_parsed'],
            ) if row['mapped_column'] != '*' %}
        {% endif %}
    {% endfor %}

    {% set nowhere = 'names ' ~ missing | join(', ') ~ ', which the registry does not have. Correct the glossary.' %}
    {% if not subjects %}
        {% do dbt_impact.raise_error('the term "' ~ rows[0]['term'] ~ '" points at nothing: it ' ~ nowhere) %}
    {% endif %}
    {% do subjects[0].update(gaps=[
        dbt_impact.answer_gap('term_points_at_nothing', 'The term also ' ~ nowhere) if missing,
        dbt_impact.answer_gap(
            'glossary_stale', 'impact_glossary is older than the last refresh. Run: ' ~ dbt_impact.refresh_command()
        ) if rows[0]['mapped_at'] != registry['refreshed_at'],
    ] | select | list) %}

    {{ return({'subjects': subjects, 'keys': {
        'table': none, 'asset_id': none, 'column': none,
        'term': rows[0]['term'], 'mappings': mappings, 'ambiguous': rows[0]['is_ambiguous'],
    }}) }}
{% endmacro %}
