{#
    The five gates. Each macro takes the `case` that impact_retirement_plan gathered, and returns
    what blocks its gate, as sentences. No sentence means that the gate is passed.
#}
{% macro retirement_gates(case) %}
    {% set gates = [] %}
    {% for name in ['unused', 'announced', 'tombstoned', 'observed', 'dropped'] %}
        {% do gates.append({
            'step': loop.index, 'name': name, 'blockers': dbt_impact[name ~ '_blockers'](case) | select | list,
        }) %}
    {% endfor %}
    {{ return(gates) }}
{% endmacro %}


{% macro unused_blockers(case) %}
    {% set entry, said = case['entry'], case['said'] %}
    {% set touched = ([entry['last_read_on'], entry['last_failed_on'], entry['last_viewed_on']]
        + case['live_reads'] | selectattr('is_own') | map(attribute='last_on') | list) | select | list %}
    {% set is_sent_back = said['tombstoned_on'] and touched and touched | max >= said['tombstoned_on'] %}

    {% set blockers = [
        'Somebody tried to read it on ' ~ touched | max ~ ', after the tombstone of ' ~ said['tombstoned_on']
            ~ ', which sends it back to gate 1. Undo the tombstone and clear its retirement fields.' if is_sent_back,
        entry['usage_state'] | replace('_', ' ') | capitalize ~ '. ' ~ entry['usage_evidence']
            if entry['usage_state'] != 'unread',
    ] %}
    {% for read in case['live_reads'][:10] %}
        {% do blockers.append(
            'The log now shows that ' ~ read['user_name'] ~ (
                ' read or tried to read ' ~ read['name'] if read['name']
                else ' ran a query with neither its whole text nor a record of its reads'
            ) ~ ' on ' ~ read['last_on'] ~ '.'
        ) %}
    {% endfor %}
    {% if entry['usage_state'] != 'unread' and not is_sent_back %}
        {% do blockers.append(dbt_impact.skipped_gate('1 (unused)', said, 'announced_on')) %}
    {% endif %}
    {% for gap in case['hiding_gaps'] %}
        {% do blockers.append('A gap could hide a reader: ' ~ gap['detail']) %}
    {% endfor %}
    {{ return(blockers + case['doubts']) }}
{% endmacro %}


{% macro announced_blockers(case) %}
    {% set entry, said = case['entry'], case['said'] %}
    {% set owners = [entry['owner'], entry['owner_email']] | select | map('lower') | join(';') %}
    {% set approvers = (said['approved_by'] or '').lower().split(';') | map('trim') | select %}
    {% set is_approved = approvers | select('in', owners.split(';') | map('trim') | list) | list %}

    {% set blockers = [
        'Announce it, and record the day in announced_on.' if not said['announced_on'],
        'Record who was told in announced_to.' if not dbt_impact.is_filled(said['announced_to']),
        'announced_on is ' ~ said['announced_on'] ~ ', which is still to come.'
            if said['announced_on'] and said['announced_on'] > case['today'],
    ] %}
    {% if entry['certification'] == 'certified' and not is_approved %}
        {% do blockers.append(
            'It is certified and has no owner to approve. Name the owner.' if not entry['owner']
            else 'It is certified, so its owner, ' ~ entry['owner'] ~ ', must approve. Record that in approved_by'
                ~ (', which now says ' ~ said['approved_by'] if said['approved_by'] else '') ~ '.'
        ) %}
    {% endif %}
    {% if blockers | select | list %}
        {% do blockers.append(dbt_impact.skipped_gate('2 (announced)', said, 'tombstoned_on')) %}
    {% elif said['tombstoned_on'] and said['tombstoned_on'] < said['announced_on'] %}
        {% do blockers.append(
            'Gate 2 (announced) was skipped: tombstoned_on, ' ~ said['tombstoned_on'] ~ ', is before announced_on, '
            ~ said['announced_on'] ~ '. Correct the dates, or undo the tombstone and start from the announcement.'
        ) %}
    {% endif %}
    {{ return(blockers) }}
{% endmacro %}


{% macro tombstoned_blockers(case) %}
    {% set entry, day = case['entry'], case['said']['tombstoned_on'] %}
    {% set blockers = [
        'These still rest on it. Retire or remove them first: ' ~ dbt_impact.some_of(case['dependants'], 10) ~ '.'
            if case['dependants'],
    ] %}

    {% if not entry['table_name'] %}
        {% do blockers.append(
            'It has no table. Switch it off in a way that can be undone, and record the day in tombstoned_on.' if not day
        ) %}
    {% elif case['standing'] and case['tombstone'] %}
        {% do blockers.append(
            'It stands beside its tombstone, ' ~ case['tombstone']['table_name'] ~ ', so something has built it again.'
            ~ ' Stop that, decide which of the two to keep, and start this gate again.'
        ) %}
    {% elif case['standing'] %}
        {% do blockers.append(
            'tombstoned_on is ' ~ day ~ ', but it still stands under its own name. Tombstone it, and correct the day.'
            if day else 'Tombstone it, and record the day in tombstoned_on.'
        ) %}
    {% elif not case['tombstone'] and not case['is_due'] %}
        {% do blockers.append(
            'Neither it nor its tombstone, ' ~ entry['tombstone_name'] ~ ', is in the warehouse, so there is nothing'
            ~ ' to undo if a reader turns up. Restore it, or check that this role can see it.'
        ) %}
    {% elif not day %}
        {% do blockers.append('Its tombstone stands. Record the day in tombstoned_on.') %}
    {% elif case['last_present_on'] and case['last_present_on'] > day %}
        {% do blockers.append(
            'tombstoned_on is ' ~ day ~ ', but a refresh saw it under its own name on ' ~ case['last_present_on']
            ~ '. Record the day on which it was last renamed.'
        ) %}
    {% endif %}

    {{ return(blockers + [
        'dbt would build it again. Delete the ' ~ entry['resource_type'] ~ ' or set enabled: false, keep its'
            ~ ' retirement fields in a row of the assets input named ' ~ entry['name'] ~ ', and refresh.'
            if entry['table_name'] and entry['resource_type'] in ('model', 'seed', 'snapshot'),
        'tombstoned_on is ' ~ day ~ ', which is still to come.' if day and day > case['today'],
        dbt_impact.skipped_gate('3 (tombstoned)', case['said'], 'drop_after') if not day,
    ]) }}
{% endmacro %}


{% macro observed_blockers(case) %}
    {% set entry, said = case['entry'], case['said'] %}
    {% set start, end = said['tombstoned_on'], said['drop_after'] %}
    {% if not end %}
        {{ return([
            'Choose how long to watch the tombstone, and record the last day in drop_after.',
            dbt_impact.skipped_gate('4 (observed)', said, 'recovery'),
        ]) }}
    {% elif start and end <= start %}
        {{ return([
            'Gate 4 (observed) was skipped: drop_after, ' ~ end ~ ', is not after tombstoned_on, ' ~ start ~ '.'
        ]) }}
    {% elif end >= case['today'] %}
        {{ return(['It is observed until ' ~ end ~ '. Nobody has tried to read it so far.']) }}
    {% elif not entry['table_name'] %}
        {{ return([
            "Its views are only as new as the BI tool's list. Load that again, and confirm it in impact_inventories"
                ~ ' with a day after ' ~ end ~ '.' if not case['inventories'].get('bi') or case['inventories']['bi'] <= end,
        ] if said['materialization'] != 'ephemeral' else []) }}
    {% endif %}
    {{ return([
        'The log must cover ' ~ start ~ ' to past ' ~ end ~ ' without a hole, and the registry has '
            ~ entry['watched_since'] ~ ' to ' ~ entry['log_ends_on'] ~ '. Refresh, or observe it again.'
            if not (start and entry['watched_since'] and entry['watched_since'] <= start and entry['log_ends_on'] > end),
    ]) }}
{% endmacro %}


{% macro dropped_blockers(case) %}
    {% set said = case['said'] %}
    {# A date in meta that cannot be read is only a gap, and must not pass for one that never comes. #}
    {% set unreadable = [] %}
    {% for gap in case['gaps'] | selectattr('gap_type', 'eq', 'invalid_value')
        if gap['asset_id'] == case['entry']['asset_id'] and 'recovery' in gap['detail'] %}
        {% do unreadable.append(gap['detail']) %}
    {% endfor %}
    {{ return(unreadable + [
        'Record a way to get it back in recovery, and in recovery_expires when that stops working.'
            if not dbt_impact.is_filled(said['recovery']),
        'The way to recover it ran out on ' ~ said['recovery_expires'] ~ '. Make another, and record it.'
            if said['recovery_expires'] and said['recovery_expires'] <= case['today'],
    ]) }}
{% endmacro %}


{# The sentence for a gate that is not passed although `first_later`, or a field after it, is set. #}
{% macro skipped_gate(gate, said, first_later) %}
    {% set fields = dbt_impact.retirement_fields() %}
    {% set filled = [] %}
    {% for field in fields[fields.index(first_later):] if said[field] %}
        {% do filled.append(field) %}
    {% endfor %}
    {{ return('Gate ' ~ gate ~ ' was skipped. Already filled in: ' ~ filled | join(', ') ~ '.' if filled else none) }}
{% endmacro %}


{% macro retirement_fields() %}
    {{ return([
        'announced_on', 'announced_to', 'approved_by', 'tombstoned_on', 'drop_after', 'recovery', 'recovery_expires',
    ]) }}
{% endmacro %}


{% macro is_filled(text) %}
    {{ return((text or '') | lower not in dbt_impact.placeholder_texts()) }}
{% endmacro %}
