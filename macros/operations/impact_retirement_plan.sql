{% macro impact_retirement_plan(table=none, format=none) %}
    {% do dbt_impact.print_answer('impact_retirement_plan', format, {'table': table}, kwargs) %}
{% endmacro %}


{% macro impact_retirement_plan_answer(registry, table=none) %}
    {% set case = dbt_impact.retirement_case(registry, table) %}
    {% set entry = case['entry'] %}
    {% set gates = dbt_impact.retirement_gates(case) %}
    {% set next = gates | selectattr('blockers') | first | default(gates[-1]) %}

    {% set states = [] %}
    {% for gate in gates %}
        {% do states.append({
            'step': gate['step'],
            'name': gate['name'],
            'state': 'passed' if gate['step'] < next['step'] else 'next' if gate is sameas next else 'later',
        }) %}
    {% endfor %}

    {{ return({
        'table': entry['name'],
        'asset_id': entry['asset_id'],
        'step': next['step'],
        'gate': next['name'],
        'gates': states,
        'blockers': next['blockers'],
        'verdict': entry['usage_state'],
        'evidence': entry['usage_evidence'],
        'has_table': entry['table_name'] is not none,
        'announcement': dbt_impact.retirement_announcement(case) if next['step'] == 2 else none,
        'recovery': case['said']['recovery'],
        'sql': dbt_impact.retirement_sql(case, next),
        'gaps': case['gaps'],
    }) }}
{% endmacro %}


{# The statements of the next gate, by purpose. A tombstone can be undone until its drop is due. #}
{% macro retirement_sql(case, next) %}
    {% set standing, tombstone = case['standing'], case['tombstone'] %}
    {% if standing and not tombstone and next['step'] == 3 and not case['dependants'] %}
        {{ return({'tombstone': dbt_impact.rename_statement(standing, case['entry']['tombstone_name'])}) }}
    {% elif standing or not tombstone %}
        {{ return({}) }}
    {% elif next['step'] == 5 and not next['blockers'] %}
        {{ return({'drop': dbt_impact.drop_statement(tombstone)}) }}
    {% endif %}
    {# The tombstone keeps the warehouse's spelling of the name, unless the name had to be cut. #}
    {% set name = case['entry']['table_name'] %}
    {% set spelled = tombstone['table_name'][:name | length] %}
    {{ return({'undo': dbt_impact.rename_statement(tombstone, spelled if spelled | lower == name | lower else name)}) }}
{% endmacro %}


{% macro retirement_announcement(case) %}
    {% set entry, said, days = case['entry'], case['said'], modules.datetime.timedelta %}
    {% set starts = said['tombstoned_on'] or case['today'] + days(days=14) %}
    {% set ends = said['drop_after'] or starts + days(days=45) %}
    {% set people = [entry['owner'], entry['steward'], said['notify']] | select | join(';') %}
    {% set place = ' (' ~ entry['schema_name'] ~ '.' ~ entry['table_name'] ~ ')' if entry['table_name'] else '' %}
    {{ return({
        'to': (people.split(';') + case['past_readers']) | map('trim') | select | unique | list,
        'subject': 'Retiring ' ~ entry['name'] ~ ' on ' ~ starts,
        'body': 'We plan to retire ' ~ entry['name'] ~ place ~ '. ' ~ entry['usage_evidence'] ~ ' On ' ~ starts
            ~ ' it will be ' ~ ('renamed, so that any query on it fails' if place else 'switched off')
            ~ '. That can be undone until ' ~ ends ~ ', after which it will be deleted. If you use it, tell '
            ~ (entry['owner'] or entry['steward'] or 'us') ~ ' before then.',
    }) }}
{% endmacro %}
