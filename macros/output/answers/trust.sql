{# The end of a headline: whether the answer is complete, and if not, why. #}
{% macro completeness_text(answer) %}
    {% set hiding = answer['gaps'] | rejectattr('hides', 'eq', 'nothing') | list %}
    {% set stale = hiding | selectattr('gap_type', 'eq', 'model_stale') | list | length %}
    {% set models = answer['coverage'] | selectattr('measure', 'eq', 'models_resolved') | sum(attribute='total') %}
    {% if answer['complete'] %}
        {{ return('Complete.') }}
    {# Then that is the cause of most of the answer, and one command ends it. #}
    {% elif stale and (stale * 4 >= models > 0 or stale >= 3 and stale * 4 >= (answer['affected'] or answer['upstream'] or []) | length) %}
        {{ return(
            'Not complete: the parse is stale for ' ~ dbt_impact.count_text(stale, 'model') ~ '. Run `dbt-impact refresh`.'
        ) }}
    {% elif hiding %}
        {{ return('Not complete: ' ~ dbt_impact.count_text(hiding | length, 'gap') ~ ' could hide an asset.') }}
    {% endif %}
    {{ return('Not complete: some edges have no column detail.') }}
{% endmacro %}


{# The measures that say most about an answer, as `covered`, `total` and `words`. #}
{% macro coverage_fractions(answer) %}
    {% set fractions = [] %}
    {% for measure, words in [
        ('models_resolved', 'models resolved to columns'),
        ('consumers_with_column_lists', 'consumers with column lists'),
        ('readers_accounted_for', 'readers accounted for'),
        ('jobs_emitting', 'jobs that emitted in seven days'),
    ] %}
        {% for row in answer['coverage'] | selectattr('measure', 'eq', measure) %}
            {% do fractions.append({'covered': row['covered'], 'total': row['total'], 'words': words}) %}
        {% endfor %}
    {% endfor %}
    {{ return(fractions) }}
{% endmacro %}


{# How every answer ends: coverage, gaps, and the registry that it came from. #}
{% macro trust_blocks(answer, format) %}
    {% set fractions = [] %}
    {% for fraction in dbt_impact.coverage_fractions(answer) %}
        {% do fractions.append('{covered}/{total} {words}'.format(**fraction)) %}
    {% endfor %}
    {{ return(
        [dbt_impact.paragraph_block('Coverage: ' ~ (fractions | join(', ') or 'no models and no consumers') ~ '.')]
        + dbt_impact.gap_blocks(answer['gaps'], format)
        + [dbt_impact.registry_block(answer)]
    ) }}
{% endmacro %}


{# Text shows the first few gaps of each type. #}
{% macro gap_blocks(gaps, format) %}
    {% set blocks = [] %}
    {% for title, test in [('Gaps that could hide an asset', 'ne'), ('Other gaps', 'eq')] %}
        {% set entries = [] %}
        {% set chosen = gaps | selectattr('hides', test, 'nothing') | list %}
        {# Those of the whole estate are in every answer, so they come last. #}
        {% for gap_type, group in chosen | rejectattr('scope', 'eq', 'estate') | groupby('gap_type')
            + chosen | selectattr('scope', 'eq', 'estate') | groupby('gap_type') %}
            {% set most = 3 if format == 'text' and group | length > 4 else group | length %}
            {% do entries.extend(group[:most] | map(attribute='detail')) %}
            {% if group[most:] %}
                {% do entries.append(group[most:] | length ~ ' more of type ' ~ gap_type ~ ' are in impact_gaps.') %}
            {% endif %}
        {% endfor %}
        {% do blocks.append(dbt_impact.list_block(title, entries)) %}
    {% endfor %}
    {{ return(blocks) }}
{% endmacro %}


{% macro registry_block(answer) %}
    {{ return(dbt_impact.paragraph_block(
        'Registry ' ~ answer['registry'] ~ ', refreshed ' ~ dbt_impact.local_time(answer['refreshed_at'])
        ~ ('; SQL parsed on ' ~ answer['parsed_on'] if answer['parsed_on'] else '') ~ '.'
    )) }}
{% endmacro %}
