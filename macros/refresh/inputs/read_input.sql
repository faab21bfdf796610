{#
    The one place that reads a user's input. Selects `columns`, with absent ones null and blank rows
    gone. It maps each name to how the column is read:
      text   with its padding trimmed
      name   as text, and a seed's `null` is that word. Credentials go, as they do from the ids of datasets
      number as text, but as dbt's loader understood it if it did
      query  as it is, since trimming a long text is slow
      date   in any spelling that has one meaning. Any other is an error
      time   in UTC, or null where it is unreadable, with its text as `<name>_text`. Why a whole
             spelling cannot be read is added to `problems`
#}
{% macro read_input(var_name, columns, required, problems=[]) -%}
    {%- set types = {} -%}
    {%- for name, type in columns.items() -%}
        {%- do types.update({name: 'timestamp', name ~ '_text': 'text'} if type == 'time' else {name: 'date' if type == 'date' else 'text'}) -%}
    {%- endfor -%}
    {%- set relation = dbt_impact.input_relation(var_name) -%}
    {%- if relation is none or not dbt_impact.is_reading() -%}
        {{ return(dbt_impact.no_rows(types)) }}
    {%- endif -%}

    {%- set input = dbt_impact.open_input(var_name, relation, columns, required) -%}
    {%- set cells, selected = [], {} -%}
    {%- for name, type in types.items() if name in columns -%}
        {%- set column = input['columns'].get(name) -%}
        {%- set cell = dbt_impact.cell_text(column) if column else dbt_impact.null_as() -%}
        {%- do cells.append(cell ~ ' as ' ~ name ~ '_text') if type == 'timestamp' -%}
        {%- if not column -%}
            {%- set cell = dbt_impact.null_as(type) -%}
        {%- elif columns[name] == 'name' -%}
            {%- set cell = dbt_impact.without_credentials(cell, is_name=true) -%}
        {%- elif columns[name] == 'query' -%}
            {%- set cell = 'nullif(' ~ dbt_impact.as_type(adapter.quote(column.name)) ~ ", '')" -%}
        {%- elif type == 'date' -%}
            {%- set cell = dbt_impact.date_cell(dbt_impact.input_label(var_name), name, input['rows'], cell) -%}
        {%- elif type == 'timestamp' -%}
            {%- set cell = adapter.quote(column.name) if column.dtype.lower().startswith(('timestamp', 'date'))
                else dbt_impact.time_cell(name, input['rows'], cell, problems) -%}
            {%- do selected.update({name: dbt_impact.log_time('cells.' ~ name, column.dtype)}) -%}
        {%- endif -%}
        {%- do cells.append(cell ~ ' as ' ~ name) -%}
    {%- endfor -%}

    select
    {%- for name in types %}
        {{ selected[name] ~ ' as ' if name in selected }}{{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    from (
        select
            {{ cells | join(',\n            ') }}
        from {{ input['rows'] }}
    ) as cells
    where cells.{{ input['columns'] | join(' is not null\n        or cells.') }} is not null
{%- endmacro %}


{# No engine can refuse an ambiguous date, so the column's distinct spellings are read here. #}
{% macro date_cell(label, name, rows, cell) %}
    {% set day = 'coalesce(' ~ dbt_impact.regex_group(cell, '^([0-9]{4}-[0-9]{2}-[0-9]{2})') ~ ', ' ~ cell ~ ')' %}
    {% set respelled = [] %}
    {% for row in dbt_impact.fetch_rows('select distinct ' ~ day ~ ' as spelling from ' ~ rows ~ ' order by 1') if row['spelling'] %}
        {% set reading = dbt_impact.read_date(row['spelling']) %}
        {% if 'problem' in reading %}
            {% do dbt_impact.raise_error(label ~ ', column ' ~ name ~ ': the date ' ~ reading['problem']) %}
        {% elif reading['date'] != row['spelling'] %}
            {% do respelled.append(
                'when ' ~ dbt_impact.sql_literals([row['spelling'], reading['date']]) | join(' then ')
            ) %}
        {% endif %}
    {% endfor %}
    {% if respelled %}
        {% set day = 'case ' ~ day ~ ' ' ~ respelled | join(' ') ~ ' else ' ~ day ~ ' end' %}
    {% endif %}
    {{ return(dbt_impact.as_type(day, 'date')) }}
{% endmacro %}


{#
    A column of times as the text that `log_time` reads: the year first, on a 24-hour clock. One program
    writes the whole column, so a 25/03/2026 in it settles what its 01/02/2026 means.
#}
{% macro time_cell(name, rows, cell, problems) %}
    {% set finds, part = dbt_impact.regex_finds, dbt_impact.regex_group %}
    {% set text = 'upper(' ~ cell ~ ')' %}
    {% set day = 'coalesce(' ~ part(text, '^([^:]*[^0-9:])[0-9]{1,2}:[0-9]{2}') ~ ', ' ~ text ~ ')' %}
    {% set spellings = dbt_impact.fetch_rows(
        'select distinct ' ~ day ~ ' as spelling from ' ~ rows
        ~ ' where not ' ~ finds(text, '^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([T ][-+0-9:. ]+(Z|UTC)?)?$') ~ ' order by 1 limit 5000'
    ) | map(attribute='spelling') | list %}

    {% set readings, orders = {}, [] %}
    {% for spelling in spellings if ':' not in spelling %}
        {% set reading = dbt_impact.read_date(modules.re.sub('(?<=\\d)T$|[ ,@]+(AT )?$', '', spelling)) %}
        {% do readings.update({spelling: reading}) %}
        {% do orders.extend(reading['by_order']) if reading['by_order'] | length == 1 %}
    {% endfor %}
    {% set order = orders[0] if orders | unique | list | length == 1 %}
    {% set respelled = [] %}
    {% for spelling, reading in readings.items() %}
        {% set date = reading['date'] or reading['by_order'].get(order or none) %}
        {% if date %}
            {% do respelled.append('when ' ~ dbt_impact.sql_literals([spelling, date]) | join(' then ')) %}
        {% elif reading['by_order'] %}
            {% do problems.append('in ' ~ name ~ ' the date ' ~ reading['problem']) %}
        {% endif %}
    {% endfor %}
    {% if not respelled %}
        {{ return(cell) }}
    {% endif %}

    {% set hour = dbt_impact.as_type(part(text, '^[^:]*[^0-9:]([0-9]{1,2}):[0-9]{2}'), 'integer') %}
    {% set hour_of_day %}
        {{ hour }} + case
            when {{ hour }} < 12 and {{ finds(text, ':.*[0-9 ]PM') }} then 12
            when {{ hour }} = 12 and {{ finds(text, ':.*[0-9 ]AM') }} then -12
            else 0
        end
    {% endset %}
    {# What follows the hour, less AM or PM, and with GMT as an offset. Any other zone's name stays unreadable. #}
    {% set rest = dbt_impact.replace_matches(part(text, '^[^:]*(:.*)$'), '[^-+0-9:.A-Z]*[AP]M', '') %}
    {% set rest = dbt_impact.replace_matches('replace(' ~ rest ~ ", 'GMT', 'UTC')", 'UTC([-+])', '\\1') %}
    {{ return(
        'coalesce(case ' ~ day ~ ' ' ~ respelled | join(' ') ~ " end || coalesce(' ' || "
        ~ dbt_impact.as_type(hour_of_day) ~ ' || ' ~ rest ~ ", ''), " ~ cell ~ ')'
    ) }}
{% endmacro %}
