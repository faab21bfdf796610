{# What each affected asset did since the data went bad. Text sums up a long list of models. #}
{% macro what_ran_blocks(answer, format) %}
    {% set shown = dbt_impact.folded_hits(answer['affected'], format)['rows'] %}
    {% set rows, folds = [], [] %}
    {% for hit in shown %}
        {% set next_run = dbt_impact.short_time(hit['next_run_at']) if hit['next_run_at'] else '-' %}
        {% do rows.append([hit['name'], dbt_impact.already_ran_text(hit), next_run, hit['evidence_detail']]) %}
    {% endfor %}

    {% set rest = answer['affected'] | rejectattr('asset_id', 'in', set(shown | map(attribute='asset_id'))) | list %}
    {% for test, words in [('true', 'ran on bad data'), ('none', 'not known'), ('false', 'did not')] %}
        {% set names = rest | selectattr('already_ran', test) | map(attribute='name') | list %}
        {% do folds.append(names | length ~ ' ' ~ words ~ ': ' ~ dbt_impact.some_of(names, 6)) if names %}
    {% endfor %}
    {# An incident's note already names up to four of them. #}
    {% set others = answer['other_readers'] | map(attribute='user_name') | list %}
    {{ return([
        {
            'title': 'What ran since ' ~ dbt_impact.local_time(answer['since']),
            'header': ['Asset', 'On bad data', 'Next run', 'Evidence'],
            'rows': rows,
            'of_assets': true,
        },
        {'title': 'The other pipeline models', 'list': folds},
        {'text': 'Other logins that read an affected table: ' ~ dbt_impact.some_of(others, 20) ~ '.'}
            if others | length > (4 if 'note' in answer else 0) else none,
    ]) }}
{% endmacro %}


{% macro already_ran_text(hit) %}
    {% if not hit['already_ran'] %}
        {{ return('not known' if hit['already_ran'] is none else 'no') }}
    {% endif %}
    {{ return(('likely, ' if hit['is_estimate'] else 'yes, ') ~ dbt_impact.short_time(hit['ran_at'])) }}
{% endmacro %}


{% macro evidence_name(evidence) %}
    {{ return({
        'dbt': "dbt's results", 'history': 'query history', 'openlineage': 'OpenLineage',
        'schedule': 'its schedule', 'lineage': 'lineage', 'view': 'a view',
    }[evidence]) }}
{% endmacro %}
