{# What each affected asset did since the data went bad, and in an incident whether it is repaired. Text sums up a long list. #}
{% macro what_ran_blocks(answer, format) %}
    {% set shown = dbt_impact.folded_hits(answer['affected'], format)['rows'][:12 if format == 'text' else none] %}
    {% set rows, folds, has_repairs = [], [], answer['was_open'] or answer['resolved_at'] %}
    {% for hit in shown %}
        {% set next_run = dbt_impact.short_time(hit['next_run_at']) if hit['next_run_at'] else '-' %}
        {% do rows.append([hit['name'], dbt_impact.already_ran_text(hit), next_run, hit['evidence_detail']]) %}
        {% if has_repairs %}
            {% do rows[-1].insert(2, {true: 'yes', false: 'STILL BAD', none: 'not known'}[hit['repaired']]) %}
            {% do rows[-1].append(rows[-1].pop() ~ (' ' ~ hit['repair_detail'] if hit['evidence'] != 'view' else '')) %}
        {% endif %}
    {% endfor %}

    {% set rest = answer['affected'] | rejectattr('asset_id', 'in', set(shown | map(attribute='asset_id'))) | list %}
    {% for test, words in [('true', 'ran on bad data'), ('none', 'not known'), ('false', 'did not')] %}
        {% set names = rest | selectattr('already_ran', test) | map(attribute='name') | list %}
        {% do folds.append(names | length ~ ' ' ~ words ~ ': ' ~ dbt_impact.some_of(names, 6)) if names %}
    {% endfor %}
    {% for test, words in [('false', 'still bad'), ('none', 'not known to be repaired'), ('true', 'repaired')] if has_repairs %}
        {% set names = rest | selectattr('repaired', test) | map(attribute='name') | list %}
        {% do folds.append(names | length ~ ' ' ~ words ~ ': ' ~ dbt_impact.some_of(names, 6)) if names %}
    {% endfor %}
    {# An incident's note already names up to four of them. #}
    {% set others = answer['other_readers'] | map(attribute='user_name') | list %}
    {{ return([
        {
            'title': 'What ran since ' ~ dbt_impact.local_time(answer['since']),
            'header': ['Asset', 'On bad data'] + (['Repaired'] if has_repairs else []) + ['Next run', 'Evidence'],
            'rows': rows,
            'of_assets': true,
        },
        {'title': 'The others', 'list': folds},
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
        'schedule': 'its schedule', 'lineage': 'lineage', 'view': 'its input',
    }[evidence]) }}
{% endmacro %}
