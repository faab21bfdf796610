{# What each affected asset did since the data went bad. Text sums up a long list of models. #}
{% macro what_ran_blocks(answer, format) %}
    {% set shown = dbt_impact.folded_hits(answer['affected'], format)['rows'] %}
    {% set rows = [] %}
    {% for hit in shown %}
        {% do rows.append([
            hit['name'],
            dbt_impact.already_ran_text(hit),
            dbt_impact.short_time(hit['next_run_at']) if hit['next_run_at'] else '-',
            hit['evidence_detail'],
        ]) %}
    {% endfor %}

    {% set rest = answer['affected'] | rejectattr('asset_id', 'in', set(shown | map(attribute='asset_id'))) | list %}
    {% set folds = [] %}
    {% for test, words in [('true', 'ran on bad data'), ('none', 'not known'), ('false', 'did not')] %}
        {% set names = rest | selectattr('already_ran', test) | map(attribute='name') | list %}
        {% do folds.extend([names | length ~ ' ' ~ words ~ ': ' ~ dbt_impact.some_of(names, 6)] if names else []) %}
    {% endfor %}
    {% set others = dbt_impact.other_readers_text(answer, 20) %}
    {{ return([
        dbt_impact.table_block(
            ['Asset', 'On bad data', 'Next run', 'Evidence'], rows, 'What ran since ' ~ dbt_impact.local_time(answer['since'])
        ),
        dbt_impact.list_block('The other pipeline models', folds),
        dbt_impact.paragraph_block(others) if others and others not in answer.get('note', ''),
    ]) }}
{% endmacro %}


{% macro already_ran_text(hit) %}
    {% if not hit['already_ran'] %}
        {{ return('not known' if hit['already_ran'] is none else 'no') }}
    {% endif %}
    {{ return(('likely, ' if hit['is_estimate'] else 'yes, ') ~ dbt_impact.short_time(hit['ran_at'])) }}
{% endmacro %}


{% macro other_readers_text(answer, most) %}
    {% set names = answer['other_readers'] | map(attribute='user_name') | list %}
    {{ return('Other logins that read an affected table: ' ~ dbt_impact.some_of(names, most) ~ '.' if names else none) }}
{% endmacro %}


{% macro evidence_text(hit) %}
    {% set words = dbt_impact.evidence_names()[hit['evidence']] %}
    {{ return('estimate, from ' ~ words if hit['is_estimate'] else words) }}
{% endmacro %}


{% macro evidence_names() %}
    {{ return({
        'dbt': "dbt's results",
        'history': 'query history',
        'openlineage': 'OpenLineage',
        'schedule': 'its schedule',
        'lineage': 'lineage',
        'view': 'a view',
    }) }}
{% endmacro %}
