{#
    The statement in steps that the engine can plan: its `sql`, which may be a script, and the
    `scratch` tables to drop once that has run.
#}
{% macro plannable_query(sql) %}
    {{ return(adapter.dispatch('plannable', 'dbt_impact')(sql)) }}
{% endmacro %}

{% macro default__plannable(sql) %}
    {{ return({'sql': sql, 'scratch': []}) }}
{% endmacro %}


{#
    For engines that work a CTE out again for each of its readers. Gives the `stages`, which map a
    table to the query of a CTE, in the order to create them, and the `sql` that reads those tables.
    The tables are scratch tables, or else bare names for a script's temporary ones.

    A CTE is staged where its further readers would add 40 selects and joins to the plan. One marked
    `/* once */` counts as that many, so it or a CTE after it is staged wherever it would run twice.
    One marked `/* never stored */`, such as the text of users' queries, is never staged.
#}
{% macro staged_ctes(sql, in_scratch=false) %}
    {% set too_many = 40 %}
    {% set ctes = dbt_impact.statement_ctes(sql) if sql.count('select') > 10 or '/* once */' in sql else [] %}
    {% for cte in ctes | reverse %}
        {% for read in cte['reads'] if cte['readers'] %}
            {% do ctes[read].update(readers=ctes[read]['readers'] + 1) %}
        {% endfor %}
    {% endfor %}

    {% set stages = {} %}
    {% for cte in ctes %}
        {% do cte.update(selects=too_many) if cte['mark'] == 'once' %}
        {% for read in cte['reads'] %}
            {% do cte.update(selects=cte['selects'] + ctes[read]['selects']) %}
        {% endfor %}
        {% if (cte['readers'] - 1) * cte['selects'] >= too_many and cte['mark'] != 'never stored' %}
            {% set table = dbt_impact.scratch_table(sql ~ loop.index) if in_scratch else 'impact_stage_' ~ loop.index %}
            {% do stages.update({table: dbt_impact.cte_alone(sql, ctes, cte)}) %}
            {% do cte.update(table=table, selects=1, reads=[]) %}
        {% endif %}
    {% endfor %}
    {{ return({'stages': stages, 'sql': dbt_impact.cte_text(sql, ctes, ctes[-1]) if stages else sql}) }}
{% endmacro %}


{#
    A statement's CTEs in the order in which they end, and last the statement itself. Each has its
    `name` and `mark`, the `start` and `end` of its body, its own `selects`, and the `index` of each CTE that it `reads`.
#}
{% macro statement_ctes(sql) %}
    {% set tokens = '(?s)""".*?"""' ~ "|'(?:[^'\\\\]|\\\\.)*'" ~ '|"(?:[^"\\\\]|\\\\.)*"|`[^`]*`|--[^\\n]*|/\\*.*?\\*/'
        ~ '|\\bdistinct\\s+from\\b|\\b(?:from|join)\\s+(?P<read>\\w+)(?![\\w.(])|\\b(?P<select>select|join)\\b'
        ~ '|\\b(?P<cte>\\w+)\\s+as\\s*(?:/\\* (?P<mark>[a-z ]+) \\*/\\s*)?(?P<body>\\()|(?P<open>\\()|(?P<close>\\))' %}
    {% set ctes = [] %}
    {% set whole = {'start': 0, 'end': sql | length, 'selects': 0, 'reads': [], 'readers': 1} %}
    {# For each open bracket: the CTE that it is in, whether it began that CTE, and the names that it sees. #}
    {% set brackets = [[whole, false, {}]] %}
    {% for token in modules.re.finditer(tokens, sql) if token.lastgroup %}
        {% set inside, is_body, names = brackets[-1] %}
        {% if token.lastgroup == 'open' %}
            {% do brackets.append([inside, false, names]) %}
        {% elif token.lastgroup == 'body' %}
            {% do brackets.append([{
                'name': token['cte'], 'mark': token['mark'], 'start': token.end(),
                'selects': 0, 'reads': [], 'readers': 0,
            }, true, names]) %}
        {% elif token.lastgroup == 'select' %}
            {% do inside.update(selects=inside['selects'] + 1) %}
        {% elif token.lastgroup == 'read' %}
            {% do inside['reads'].extend([names[token['read']]] if token['read'] in names else []) %}
        {% elif brackets.pop() and is_body %}
            {% set outer = brackets.pop() %}
            {% do brackets.append([outer[0], outer[1], dict(outer[2], **{inside['name']: ctes | length})]) %}
            {% do ctes.append(dict(inside, end=token.start(), index=ctes | length)) %}
        {% endif %}
    {% endfor %}
    {{ return(ctes + [whole]) }}
{% endmacro %}


{# A CTE's body, in which each staged CTE reads its table. #}
{% macro cte_text(sql, ctes, cte) %}
    {% set text = namespace(done='', at=cte['start']) %}
    {% for staged in ctes | selectattr('table') | sort(attribute='start') %}
        {% if text.at <= staged['start'] and staged['end'] <= cte['end'] %}
            {% set text.done = text.done ~ sql[text.at:staged['start']] ~ 'select * from ' ~ staged['table'] %}
            {% set text.at = staged['end'] %}
        {% endif %}
    {% endfor %}
    {{ return(text.done ~ sql[text.at:cte['end']]) }}
{% endmacro %}


{# A CTE as a query of its own. The CTEs that it needs are nested around it, since two may share a name. #}
{% macro cte_alone(sql, ctes, cte) %}
    {% set needed = cte['reads'] | list %}
    {% set query = namespace(text=dbt_impact.cte_text(sql, ctes, cte), start=cte['start']) %}
    {% for other in ctes | reverse if other['end'] < cte['end'] %}
        {% if other['start'] > query.start %}
            {% do needed.extend(other['reads']) %}
        {% elif other['index'] in needed %}
            {% do needed.extend(other['reads']) %}
            {% set query.start = other['start'] %}
            {% set query.text = 'with ' ~ other['name'] ~ ' as (' ~ dbt_impact.cte_text(sql, ctes, other)
                ~ '\n)\nselect * from (' ~ query.text ~ '\n)' %}
        {% endif %}
    {% endfor %}
    {{ return(query.text) }}
{% endmacro %}
