{# The end of a headline: whether the answer is complete, and if not, why. #}
{% macro completeness_text(answer) %}
    {% if answer['complete'] %}
        {{ return('Complete.') }}
    {% endif %}
    {% set hiding = answer['gaps'] | rejectattr('hides', 'eq', 'nothing') | list %}
    {% set stale = hiding | selectattr('gap_type', 'eq', 'model_stale') | list | length %}
    {% set models = answer['coverage'] | selectattr('measure', 'eq', 'models_resolved') | sum(attribute='total') %}
    {% set listed = (answer['affected'] or answer['upstream'] or []) | length %}

    {# If a quarter of the project or of the answer is stale, that is the main cause, and one command ends it. #}
    {% if stale * 4 >= models > 0 or (stale >= 3 and stale * 4 >= listed) %}
        {% set cause = 'the parse is stale for ' ~ dbt_impact.count_text(stale, 'model')
            ~ '. Run `dbt-impact refresh`' %}
    {% elif hiding %}
        {% set cause = dbt_impact.count_text(hiding | length, 'gap') ~ ' could hide an asset' %}
    {% else %}
        {% set cause = 'some edges have no column detail' %}
    {% endif %}
    {{ return('Not complete: ' ~ cause ~ '.') }}
{% endmacro %}


{# How every answer ends, in four blocks: coverage, gaps that could hide an asset, other gaps, and the registry. #}
{% macro coverage_and_gap_blocks(answer, format) %}
    {% set fractions, phrases = [], [] %}
    {% for measure, words in [
        ('models_resolved', 'models resolved to columns'),
        ('consumers_with_column_lists', 'consumers with column lists'),
        ('readers_accounted_for', 'readers accounted for'),
        ('jobs_emitting', 'jobs that emitted in seven days'),
    ] %}
        {% for row in answer['coverage'] | selectattr('measure', 'eq', measure) %}
            {% do fractions.append((row['covered'], row['total'], words)) %}
            {% do phrases.append(row['covered'] ~ '/' ~ row['total'] ~ ' ' ~ words) %}
        {% endfor %}
    {% endfor %}
    {% set coverage = phrases | join(', ') or 'no models and no consumers' %}
    {% set blocks = [{'text': 'Coverage: ' ~ coverage ~ '.', 'fractions': fractions}] %}

    {% for title, could_hide in [('Gaps that could hide an asset', true), ('Other gaps', false)] %}
        {% set gaps = answer['gaps'] | selectattr('hides', 'ne' if could_hide else 'eq', 'nothing') | list %}
        {% set entries = [] %}
        {# Gaps of the whole project are in every answer, so they come last. Text shows the first few of each type. #}
        {% for gap_type, group in gaps | rejectattr('scope', 'eq', 'estate') | groupby('gap_type')
            + gaps | selectattr('scope', 'eq', 'estate') | groupby('gap_type') %}
            {% set most = 3 if format == 'text' and group | length > 4 else group | length %}
            {% do entries.extend(group[:most] | map(attribute='detail')) %}
            {% if group[most:] %}
                {% do entries.append(group[most:] | length ~ ' more of type ' ~ gap_type ~ ' are in impact_gaps.') %}
            {% endif %}
        {% endfor %}
        {% do blocks.append({'title': title, 'list': entries, 'could_hide': could_hide}) %}
    {% endfor %}
    {{ return(blocks + [dbt_impact.registry_block(answer)]) }}
{% endmacro %}


{% macro registry_block(answer) %}
    {{ return({
        'text': 'Registry ' ~ answer['registry'] ~ ', refreshed ' ~ dbt_impact.local_time(answer['refreshed_at'])
            ~ ('; SQL parsed on ' ~ answer['parsed_on'] if answer['parsed_on'] else '') ~ '.',
    }) }}
{% endmacro %}
