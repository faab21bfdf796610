{#
    dbt's seed loader takes the first line for the header, splits at one delimiter and guesses types.
    What that loses, such as the offset of a time, cannot be found again in the table. So these macros
    read the file too, with the CSV reader of agate, the library that holds dbt's query results.
#}

{# The node of the seed that an input var names, or none if it names something else. #}
{% macro input_seed(var_name) %}
    {{ return(graph.nodes.get('seed.' ~ project_name ~ '.' ~ dbt_impact.get_var(var_name))) }}
{% endmacro %}


{#
    The `header` of a seed's file, with its `line` and `delimiter`: of the first lines that have the
    required columns, the one that has the most wanted ones. None if there is no such line, or if
    this release of dbt has no agate.
#}
{% macro seed_file(seed, wanted, required) %}
    {% set sample = run_query('select ' ~ dbt_impact.as_type("'a'") ~ ' as any_text') %}
    {% if sample.from_csv is not defined %}
        {{ return(none) }}
    {% endif %}
    {# A partial parse keeps the `root_path` that the project had before it was moved. #}
    {% set file = {
        'path': (invocation_args_dict.get('project_dir') or seed['root_path']) ~ '/' ~ seed['original_file_path'],
        'read': sample.from_csv,
        'text_type': sample.column_types[0],
    } %}
    {# With a delimiter that no text has, and no quoting, each line is one cell. #}
    {% set lines = dbt_impact.file_table(file, 1, delimiter='\uffff', quoting=3, row_limit=50).columns[0].values() %}

    {% set own_delimiter = seed['config']['delimiter'] or ',' %}
    {% set found = [] %}
    {% for line in lines %}
        {% set number = loop.index0 %}
        {% for delimiter in [own_delimiter, ',', ';', '\t', '|'] | unique if line and required[0][:4] in line | lower %}
            {% set header = [] %}
            {% for cell in modules.re.findall('[{0}](?:"((?:[^"]|"")*)"|([^{0}]*))'.format(modules.re.escape(delimiter)), delimiter ~ line) %}
                {% do header.append(cell | join) %}
            {% endfor %}
            {% set keys = [] %}
            {% for name in header %}
                {% do keys.append(dbt_impact.header_key(name)) %}
            {% endfor %}
            {% if not required | reject('in', keys) | list %}
                {% do found.append(dict(
                    file, header=header, line=number, delimiter=delimiter, known=wanted | select('in', keys) | list | length,
                    is_as_configured=number == 0 and delimiter == own_delimiter,
                )) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(found | max(attribute='known') if found else none) }}
{% endmacro %}


{# The file as an agate table of `width` text columns. The keyword arguments are those of `Table.from_csv`. #}
{% macro file_table(file, width) %}
    {{ return(file['read'](
        file['path'], column_names=range(width) | map('string') | list, column_types=[file['text_type']] * width,
        header=false, encoding='utf-8-sig', **kwargs
    )) }}
{% endmacro %}


{#
    The rows of a seed's file in the shape that `open_input` returns, or none where its table will do.
    `loaded` are the table's columns, and `file` may be none.
#}
{% macro rows_as_written(label, file, relation, loaded, wanted) %}
    {% set places = dbt_impact.header_places(label, file['header'], wanted) if file %}
    {# DuckDB fills a table that exists by position, whatever the file's header has become. #}
    {% set is_misshapen = file and (not file['is_as_configured'] or places | list != loaded | list) %}
    {% set doubted = [] %}
    {% for key, column in loaded.items() if wanted[key] == 'name'
        or (wanted[key] not in ('number', 'date') and not dbt_impact.is_text_type(column.dtype)) %}
        {% do doubted.append(key) %}
    {% endfor %}
    {% set cells = dbt_impact.file_cells(label, file, places) if file and (is_misshapen or doubted) %}

    {% set changed = [] %}
    {% for key in doubted if not is_misshapen %}
        {% if not dbt_impact.is_loaded_as_written(cells[key] if file else none, relation, loaded[key], wanted[key]) %}
            {% do changed.append(key) %}
        {% endif %}
    {% endfor %}
    {% if not is_misshapen and not changed %}
        {{ return(none) }}
    {% endif %}

    {% set types, columns = {}, {} %}
    {% for key in places %}
        {% do types.update({adapter.quote('CELL_' ~ loop.index): 'text'}) %}
        {% do columns.update({key: {'name': 'CELL_' ~ loop.index, 'dtype': 'text'}}) %}
    {% endfor %}
    {% set rows = dbt_impact.select_rows(types, dbt_impact.filled_rows(cells, wanted)) if file %}
    {% if file and (target.type in ('duckdb', 'postgres') or rows | length <= dbt_impact.load_limits()['characters']) %}
        {# A logged query may hold the words by which `run_searches` finds its way in a statement. #}
        {% set rows = modules.re.sub('(/\\* search|with) (by|recursive)\\b', "\\1 ' || '\\2", rows) %}
        {{ return({'rows': '(' ~ rows ~ ') as seed_file', 'columns': columns}) }}
    {% elif is_misshapen %}
        {% do dbt_impact.raise_error(
            label ~ ' is too large to read from its file, and dbt did not load the columns of its header. Delete any'
            ~ ' lines above the header, set delimiter: ' ~ tojson(file['delimiter']) ~ " in the seed's config, then build with --full-refresh."
        ) %}
    {% endif %}
    {% for key in changed if wanted[key] == 'time' %}
        {% do dbt_impact.raise_error(
            label ~ ' has times in ' ~ key ~ " whose offsets dbt's loader may have dropped, and its file "
            ~ ('is too large to read instead' if file else 'cannot be read instead') ~ '. Set column_types: {"'
            ~ loaded[key].name ~ '": ' ~ dbt_impact.sql_type('text') ~ "} in the seed's config, then build with --full-refresh."
        ) %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# The cells below the header, as a list for each wanted column. #}
{% macro file_cells(label, file, places) %}
    {# agate refuses a row that is wider than its table, in words that name no file. #}
    {% set width, spare = file['header'] | length, 0 if file['is_as_configured'] else 30 %}
    {% set table = dbt_impact.file_table(file, width + spare, delimiter=file['delimiter'], skip_lines=file['line'] + 1) %}
    {% for row in (table.rows if spare else []) if row[width:] | select | join | trim %}
        {% do dbt_impact.raise_error(
            label ~ ' has a row with more cells than its header: ' ~ row | reject('none') | join(file['delimiter'])
            ~ '. Put double quotes around the cell that holds a ' ~ tojson(file['delimiter']) ~ '.'
        ) %}
    {% endfor %}
    {% set cells = {} %}
    {% for key, place in places.items() %}
        {% do cells.update({key: table.columns[place].values()}) %}
    {% endfor %}
    {{ return(cells) }}
{% endmacro %}


{# Whether a table's column says what the file's `cells` do. Without the file, only a time is doubted. #}
{% macro is_loaded_as_written(cells, relation, column, type) %}
    {% set re = modules.re %}
    {% if cells is none %}
        {{ return(type != 'time' or not column.dtype.lower().startswith(('timestamp', 'datetime'))) }}
    {% endif %}
    {% set lines = cells | select | map('trim') | join('\n') %}
    {% if type == 'name' and re.search('(?im)^null$', lines) %}
        {{ return(false) }}
    {% elif dbt_impact.is_text_type(column.dtype) %}
        {{ return(true) }}
    {% elif type != 'time' %}
        {{ return(not re.search('(?im)^(?!(0|-?[1-9]\\d*|true|false|null|\\d{4}-\\d\\d-\\d\\d)?$)', lines)) }}
    {% endif %}

    {% set zones = re.findall('(?im)[t ][\\d:.,]+ ?([a-z]+|[-+][\\d:]+)$', lines) %}
    {% if zones | join | upper | trim('ZUTC+-0:') %}
        {{ return(false) }}
    {% elif not zones and not dbt_impact.is_instant(column.dtype) %}
        {{ return(true) }}
    {% endif %}
    {# The times are in UTC, and stayed so unless the loader moved them by the session's zone. #}
    {% set stored = dbt_impact.fetch_rows(
        'select distinct ' ~ dbt_impact.log_time(adapter.quote(column.name), column.dtype) ~ ' as stored_at from ' ~ relation.render()
    ) | map(attribute='stored_at') | join('\n') %}
    {% set minute = '(\\d{4})-?(\\d\\d)-?(\\d\\d)[Tt ](\\d\\d):?(\\d\\d)' %}
    {{ return(re.findall(minute, lines) | unique | sort == re.findall(minute, stored) | unique | sort) }}
{% endmacro %}


{# The rows that are not blank. As for dbt, `null` is a blank, but in a column of names it may be one. #}
{% macro filled_rows(cells, wanted) %}
    {% set rows = [] %}
    {% for row in zip(*cells.values()) if row | select | map('trim') | map('lower') | reject('in', ['', 'null']) | list %}
        {% set kept = [] %}
        {% for key, cell in zip(cells, row) %}
            {% do kept.append(cell if cell and (wanted[key] == 'name' or cell | trim | lower != 'null') else none) %}
        {% endfor %}
        {% do rows.append(kept) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
