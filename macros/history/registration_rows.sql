{#
    The lines that register a sweep's scheduled, unknown readers: for `assets` and for `edges`, the
    `input` that they go into, its `header`, and CSV `rows` in the order of that header.
#}
{% macro registration_rows(registry, asset, readers) %}
    {% set logins = {} %}
    {% for reader in readers if reader['pattern'] == 'scheduled' and not reader['registered_as']
        and reader['matched_by'] != 'view' %}
        {% set columns = reader['columns'] if reader['has_columns'] else ['*'] %}
        {% do logins.setdefault(reader['user_name'] | lower, []).extend(columns) %}
    {% endfor %}
    {% if not logins %}
        {{ return(none) }}
    {% endif %}

    {# A name that something else has would annotate that, or be ambiguous. #}
    {% set taken = {} %}
    {% set names = dbt_impact.resolved_names(dbt_impact.registry_table(registry, 'impact_assets')) %}
    {% for row in dbt_impact.fetch_rows(
        'select name_key, asset_id from (' ~ names ~ ') as names where name_key in '
        ~ dbt_impact.literal_list(logins | list + [asset['name'] | lower])
    ) %}
        {% do taken.update({row['name_key']: row['asset_id']}) %}
    {% endfor %}
    {% set has_own_name = taken.get(asset['name'] | lower) == asset['asset_id'] and asset['name'][0].isalpha() %}
    {% set source = asset['name'] if has_own_name else asset['asset_id'] %}

    {% set assets, edges = [], [] %}
    {% for login, columns in logins.items() %}
        {% set is_free = taken.get(login, 'reader.' ~ login) == 'reader.' ~ login and login[0].isalpha() %}
        {% set name = login if is_free else 'reader_' ~ login %}
        {% do assets.append({'name': name, 'asset_type': 'job', 'reads_as': login}) %}
        {% for column in (['*'] if '*' in columns or not columns else columns | unique(case_sensitive=true) | sort) %}
            {% do edges.append({'source_asset': source, 'source_column': column, 'target_asset': name}) %}
        {% endfor %}
    {% endfor %}
    {{ return({
        'assets': dbt_impact._seed_lines(
            'impact_assets_input', assets, ['name', 'asset_type', 'owner', 'audience', 'on_incident', 'reads_as']
        ),
        'edges': dbt_impact._seed_lines('impact_edges_input', edges, ['source_asset', 'source_column', 'target_asset']),
    }) }}
{% endmacro %}


{# Rows as CSV with the header and delimiter of the user's input. `new_columns` are those that it has to gain. #}
{% macro _seed_lines(var_name, rows, usual_header) %}
    {% set relation = dbt_impact.input_relation(var_name) %}
    {% set file = dbt_impact.seed_header(dbt_impact.get_var(var_name), usual_header, usual_header[:1]) %}
    {% set delimiter = file['delimiter'] if file else ',' %}
    {% set present = file['keys'] if file else [] if relation is none else dbt_impact.header_keys(
        adapter.get_columns_in_relation(relation) | map(attribute='name') | list
    ) %}
    {% set needed = rows[0] | reject('eq', 'asset_type') | reject('in', present) | list %}
    {% set header = present + needed if present else usual_header %}

    {% set lines = [] %}
    {% for row in rows %}
        {% set cells = [] %}
        {% for name in header %}
            {% set cell = row.get(name) or '' %}
            {# An item of a list is quoted if the list, dbt's loader or a spreadsheet would misread it. #}
            {% if name in ['reads_as', 'source_column']
                and modules.re.search('(?i);|^[-+=@".\\d\\s]|\\s$|^(null|true|false)$', cell) %}
                {% set cell = '"' ~ cell | replace('"', '""') ~ '"' %}
            {% endif %}
            {% set cell = dbt_impact.one_line(cell) %}
            {% set needs_quotes = delimiter in cell or modules.re.search('[",;]', cell) %}
            {% do cells.append('"' ~ cell | replace('"', '""') ~ '"' if needs_quotes else cell) %}
        {% endfor %}
        {% do lines.append(cells | join(delimiter)) %}
    {% endfor %}
    {{ return({
        'input': dbt_impact.get_var(var_name),
        'header': header | join(delimiter),
        'new_columns': needed if present else [],
        'rows': lines,
    }) }}
{% endmacro %}
