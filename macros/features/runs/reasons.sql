{# The words and JSON keys in which a verdict of judge.sql is reported. #}

{% macro unwatched_text(watches, blind) %}
    {% set sentences = [] %}
    {% for source, spans in watches | groupby('evidence') %}
        {% set before = spans | selectattr('from', 'le', blind) | max(attribute='until') | default(none) %}
        {% set after = spans | selectattr('from', 'gt', blind) | min(attribute='from') | default(none) %}
        {% set ended = dbt_impact.clock_text(before['until']) ~ before.get('why', '') if before %}
        {% set began = dbt_impact.clock_text(after['from']) if after %}
        {% do sentences.append('Evidence from ' ~ dbt_impact.evidence_names()[source] ~ (
            ' has a hole from ' ~ ended ~ ' to ' ~ began if before and after
            else ' ends at ' ~ ended if before
            else ' only begins at ' ~ began
        ) ~ '.') %}
    {% endfor %}
    {{ return(sentences | join(' ')) }}
{% endmacro %}


{% macro finding_keys(hit, finding) %}
    {% set is_bad = finding['level'] != 'maybe' %}
    {% set sentences = [finding['detail'] or dbt_impact.run_text(finding)] %}
    {% if finding['level'] == 'likely' and finding['evidence'] != 'schedule' %}
        {% do sentences.append('That its input was bad by then is an estimate.') %}
    {% elif not is_bad and finding['evidence'] in ('view', 'lineage') %}
        {% do sentences.append('Whether that is bad is not known.') %}
    {% endif %}
    {% if is_bad and hit['materialization'] in ('incremental', 'snapshot') %}
        {% do sentences.append('It keeps its rows, so an ordinary run will not repair it.') %}
    {% endif %}
    {{ return({
        'already_ran': true if is_bad else none,
        'ran_at': dbt_impact.iso_time(finding['ran_at']) if is_bad else none,
        'is_estimate': finding['level'] == 'likely',
        'evidence': finding['evidence'],
        'evidence_detail': sentences | join(' '),
    }) }}
{% endmacro %}


{% macro run_text(finding) %}
    {% set run = 'In ' ~ dbt_impact.evidence_names()[finding['evidence']] ~ ', ' ~ (
        'a query' if finding['evidence'] == 'history' else 'a run'
    ) ~ ' at ' ~ dbt_impact.clock_text(finding['ran_at']) %}
    {{ return(run ~ {
        'shared': ' came from a login that other assets share.',
        'failed': ' failed, perhaps after it had used some of the data.',
        'forgotten': ' was followed by others, whose times the log no longer has.',
        'other': ' was of an affected table, but perhaps not of an affected column.',
        'overlap': ' was under way when its input went bad.',
        'parent': ' had an input that may have been bad by then.',
    }.get(finding['doubt']) if finding['doubt'] else run ~ {
        'running': ' has not ended.', 'partial': ' succeeded in part.',
    }.get(finding['status'], '.')) }}
{% endmacro %}


{% macro clean_keys(parents, evidence, input) %}
    {% if not parents %}
        {% set source, detail = 'lineage', 'It only names the column.' %}
    {% elif input['maybe'] == dbt_impact.end_of_time() %}
        {% set source = 'lineage' %}
        {% set detail = 'The bad data has not reached ' ~ dbt_impact.some_of(parents | map(attribute='name') | list, 3) ~ '.' %}
    {% else %}
        {% set source = (evidence['watches'] | sort(attribute='until'))[-1]['evidence'] %}
        {% set detail = 'Nothing in ' ~ dbt_impact.evidence_names()[source] ~ ' since its input '
            ~ ('went' if input['surely'] == input['maybe'] else 'could have gone') ~ ' bad at '
            ~ dbt_impact.clock_text(input['maybe']) ~ '.' %}
    {% endif %}
    {{ return({'already_ran': false, 'ran_at': none, 'is_estimate': false, 'evidence': source, 'evidence_detail': detail}) }}
{% endmacro %}


{% macro clock_text(moment) %}
    {{ return(dbt_impact.short_time(dbt_impact.iso_time(moment))) }}
{% endmacro %}
