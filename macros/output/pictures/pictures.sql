{#
    What each operation draws. A picture is a graph (graph.sql) with the answer's own `blocks`, of
    which the first is the headline, and the `fields` that its table shows after each name.
#}

{% macro impact_picture(answer) %}
    {{ return(dict(
        dbt_impact.graph_of_hits(answer, answer['affected']),
        heading='Blast radius',
        blocks=dbt_impact.impact_blocks(answer, 'html'),
        fields=[
            ('audience', 'Audience'), ('decision', 'On incident'), ('effects', 'Effect'), ('hops', 'Hops'), ('owner', 'Owner'),
        ] + ([('ran', 'On bad data')] if answer['since'] else []),
    )) }}
{% endmacro %}


{% macro impact_incident_picture(answer) %}
    {% set picture = dbt_impact.impact_picture(answer) %}
    {% set lines = answer['note'].split('\n') %}
    {% set blocks = [picture['blocks'][0], dbt_impact.paragraph_block(lines[0]), picture['blocks'][1]]
        + dbt_impact.warning_blocks(answer) + [dbt_impact.list_block('The incident note', lines)] %}
    {# The first of an incident's own blocks is the note again, without a title. #}
    {% for block in dbt_impact.impact_incident_blocks(answer, 'html')[1:] + picture['blocks'] %}
        {% do blocks.extend([] if block in blocks else [block]) %}
    {% endfor %}
    {{ return(dict(picture, heading='Incident', blocks=blocks)) }}
{% endmacro %}


{% macro impact_trace_picture(answer) %}
    {% set drawn = dbt_impact.graph_of_hits(answer, answer['upstream']) %}
    {% for suspect in answer['suspects'] %}
        {% for node in drawn['nodes'] | selectattr('asset_id', 'eq', suspect['asset_id']) %}
            {% do node.update(flag='suspect', message=suspect['findings'] | map(attribute='text') | join('; ')) %}
        {% endfor %}
    {% endfor %}
    {{ return(dict(
        drawn,
        heading='Trace',
        blocks=dbt_impact.impact_trace_blocks(answer, 'html'),
        fields=[('asset_type', 'Type'), ('effects', 'Effect'), ('hops', 'Hops'), ('columns', 'Columns'), ('owner', 'Owner')],
    )) }}
{% endmacro %}


{% macro impact_alerts_picture(answer) %}
    {{ return(dict(
        dbt_impact.graph_of_alerts(answer['groups']),
        heading='Alerts',
        blocks=dbt_impact.impact_alerts_blocks(answer, 'html')[:1] + dbt_impact.warning_blocks(answer),
        fields=[('audience', 'Audience'), ('message', 'Alert'), ('raised', 'Raised'), ('owner', 'Owner')],
    )) }}
{% endmacro %}
