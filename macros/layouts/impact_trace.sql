{% macro impact_trace_blocks(answer, format) %}
    {% set hits = answer['upstream'] %}
    {% set folded = dbt_impact.folded_hits(hits, format) %}
    {% set rows = [] %}
    {% for hit in folded['rows'] %}
        {% do rows.append([
            hit['name'], hit['asset_type'], hit['effects'] | join(', '), hit['hops'],
            dbt_impact.some_of(hit['columns'], 6 if format == 'text' else hit['columns'] | length) or '-',
            hit['owner'] or '-',
        ]) %}
    {% endfor %}
    {{ return([
        dbt_impact.headline_block(
            dbt_impact.subject_text(answer) ~ ': ' ~ (hits | length + answer['beyond_max_hops']) ~ ' upstream. '
            ~ dbt_impact.completeness_text(answer)
        ),
        dbt_impact.paragraph_block(dbt_impact.summary_text(answer)),
    ] + dbt_impact.warning_blocks(answer) + [
        dbt_impact.table_block(['Asset', 'Type', 'Effect', 'Hops', 'Columns', 'Owner'], rows),
        dbt_impact.list_block('More pipeline models', folded['folds']),
    ] + dbt_impact.trust_blocks(answer, format)) }}
{% endmacro %}
