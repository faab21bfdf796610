{% macro impact_retirement_plan(table=none, format=none) %}
    {% do dbt_impact.print_answer('impact_retirement_plan', format, {'table': table}, kwargs,
        find=dbt_impact._impact_retirement_plan_answer, layout=dbt_impact.impact_retirement_plan_blocks) %}
{% endmacro %}


{% macro _impact_retirement_plan_answer(registry, table=none) %}
    {% set facts = dbt_impact.retirement_facts(registry, table) %}
    {% set entry, fields, tombstone = facts['entry'], facts['fields'], facts['tombstone'] %}
    {% set blockers = dbt_impact.gate_blockers(facts) %}
    {% set gate = blockers.items() | selectattr(1) | map(attribute=0) | first | default('dropped') %}
    {% set step = (blockers | list).index(gate) + 1 %}
    {% set gates = [] %}
    {% for name in blockers %}
        {% set state = 'passed' if loop.index < step else 'next' if loop.index == step else 'later' %}
        {% do gates.append({'step': loop.index, 'name': name, 'state': state}) %}
    {% endfor %}

    {# A tombstone can be undone until nothing blocks its drop. #}
    {% set sql = {} %}
    {% if facts['table'] and not tombstone and gate == 'tombstoned' and not facts['dependants'] %}
        {% do sql.update(tombstone=dbt_impact.rename_statement(facts['table'], entry['tombstone_name'])) %}
    {% elif tombstone and not facts['table'] and not blockers[gate] %}
        {% do sql.update(drop=dbt_impact.drop_statement(tombstone)) %}
    {% elif tombstone and not facts['table'] %}
        {# The tombstone keeps the warehouse's spelling of the name, unless the name had to be cut. #}
        {% set spelled = tombstone['table_name'][:entry['table_name'] | length] %}
        {% set name = spelled if spelled | lower == entry['table_name'] | lower else entry['table_name'] %}
        {% do sql.update(undo=dbt_impact.rename_statement(tombstone, name)) %}
    {% endif %}

    {% set announcement = {} %}
    {% if gate == 'announced' %}
        {% set starts = fields['tombstoned_on'] or facts['today'] + modules.datetime.timedelta(days=14) %}
        {% set ends = fields['drop_after'] or starts + modules.datetime.timedelta(days=45) %}
        {% set people = ([entry['owner'], entry['steward'], fields['notify']] | select | join(';')).split(';') %}
        {% set past_readers = dbt_impact.fetch_rows(
            'select distinct user_name from ' ~ dbt_impact.history_table('impact_table_reads', registry)
            ~ ' as table_reads where asset_id = ' ~ dbt_impact.sql_literal(entry['node_id'] or entry['asset_id'])
            ~ ' order by user_name'
        ) | map(attribute='user_name') | list %}
        {% set place = ' (' ~ entry['schema_name'] ~ '.' ~ entry['table_name'] ~ ')' if entry['table_name'] else '' %}
        {% do announcement.update(
            to=(people + past_readers) | map('trim') | select | unique | list,
            subject='Retiring ' ~ entry['name'] ~ ' on ' ~ starts,
            body='We plan to retire ' ~ entry['name'] ~ place ~ '. ' ~ entry['usage_evidence'] ~ ' On ' ~ starts
                ~ ' it will be ' ~ ('renamed, so that any query on it fails' if place else 'switched off')
                ~ '. That can be undone until ' ~ ends ~ ', after which it will be deleted. If you use it, tell '
                ~ (entry['owner'] or entry['steward'] or 'us') ~ ' before then.',
        ) %}
    {% endif %}

    {{ return({
        'table': entry['name'],
        'asset_id': entry['asset_id'],
        'step': step,
        'gate': gate,
        'gates': gates,
        'blockers': blockers[gate],
        'verdict': entry['usage_state'],
        'evidence': entry['usage_evidence'],
        'has_table': entry['table_name'] is not none,
        'announcement': announcement or none,
        'recovery': fields['recovery'],
        'sql': sql,
        'gaps': facts['gaps'],
    }) }}
{% endmacro %}
