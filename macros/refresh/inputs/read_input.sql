{#
    A select of a user's input: the one place that reads any. A column that the input lacks is null, and blank rows
    are left out. `columns` maps each name to how the column is read:
      text   with its padding trimmed
      name   as text, but `null` in a seed is that word. Credentials are removed, as from the ids of datasets
      number as text, but as dbt's loader understood it if it did
      query  as it is, since trimming a long text is slow
      date   in any spelling that has one meaning. Any other is an error
      time   in UTC, or null where it is unreadable, with its text as `<name>_text`. If a date in it could be read
             two ways, a sentence that says so is added to `problems`

    `name` picks one input of a var that has a list.
#}
{% macro read_input(var_name, columns, required, problems=[], name=none) -%}
    {%- set input_name = name or dbt_impact.get_var(var_name) -%}
    {%- set types = {} -%}
    {%- for name, how in columns.items() -%}
        {%- do types.update({name: {'time': 'timestamp', 'date': 'date'}.get(how, 'text')}) -%}
        {%- do types.update({name ~ '_text': 'text'}) if how == 'time' -%}
    {%- endfor -%}
    {%- set input = dbt_impact.open_input(var_name, input_name, columns, required) -%}
    {%- if not input -%}
        {{ return(dbt_impact.no_rows(types)) }}
    {%- endif -%}

    {%- set cells, times = [], {} -%}
    {%- for name, how in columns.items() -%}
        {%- set column = input['columns'].get(name) -%}
        {%- set cell = dbt_impact.cell_text(column) if column else dbt_impact.null_as() -%}
        {%- do cells.append(cell ~ ' as ' ~ name ~ '_text') if how == 'time' -%}
        {%- if not column -%}
            {%- set cell = dbt_impact.null_as(types[name]) -%}
        {%- elif how == 'name' -%}
            {%- set cell = dbt_impact.without_credentials(cell, is_name=true) -%}
        {%- elif how == 'query' -%}
            {%- set cell = 'nullif(' ~ dbt_impact.as_type(adapter.quote(column.name)) ~ ", '')" -%}
        {%- elif how == 'date' -%}
            {%- set cell = dbt_impact._date_cell(input, name, cell) -%}
        {%- elif how == 'time' -%}
            {%- set cell = adapter.quote(column.name) if column.dtype.lower().startswith(('timestamp', 'date'))
                else dbt_impact._time_cell(input, name, cell, problems) if input['is_checked'] else cell -%}
            {%- do times.update({name: dbt_impact.log_time('cells.' ~ name, column.dtype)}) -%}
        {%- endif -%}
        {%- do cells.append(cell ~ ' as ' ~ name) -%}
    {%- endfor -%}

    select
    {%- for name in types %}
        {{ times[name] ~ ' as ' if name in times }}{{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    from (
        select
            {{ cells | join(',\n            ') }}
        from {{ input['rows'] }}
    ) as cells
    where cells.{{ input['columns'] | join(' is not null\n        or cells.') }} is not null
{%- endmacro %}


{# SQL for a cell as a date. No engine refuses an ambiguous 01/02/2026, so each distinct spelling is read here. #}
{% macro _date_cell(input, name, cell) %}
    {% set day = 'coalesce(' ~ dbt_impact.regex_group(cell, '^([0-9]{4}-[0-9]{2}-[0-9]{2})') ~ ', ' ~ cell ~ ')' %}
    {% set query = 'select distinct ' ~ day ~ ' as spelling from ' ~ input['rows'] ~ ' order by 1' %}
    {% set respelled = [] %}
    {% for row in (dbt_impact.fetch_rows(query) if input['is_checked'] else []) if row['spelling'] %}
        {% set reading = dbt_impact.read_date(row['spelling']) %}
        {% if 'problem' in reading %}
            {% do dbt_impact.raise_error(input['label'] ~ ', column ' ~ name ~ ': the date ' ~ reading['problem']) %}
        {% elif reading['date'] != row['spelling'] %}
            {% do respelled.append(dbt_impact.sql_literals([row['spelling'], reading['date']]) | join(' then ')) %}
        {% endif %}
    {% endfor %}
    {{ return(dbt_impact.as_type(
        'case ' ~ day ~ ' when ' ~ respelled | join(' when ') ~ ' else ' ~ day ~ ' end' if respelled else day, 'date'
    )) }}
{% endmacro %}


{#
    SQL for a cell as the text that `log_time` reads: "20 Mar 2026 7:15 PM" becomes "2026-03-20 19:15". One program
    writes the whole column, so a 25/03/2026 in it settles what its 01/02/2026 means.
#}
{% macro _time_cell(input, name, cell, problems) %}
    {% set finds, part = dbt_impact.regex_finds, dbt_impact.regex_group %}
    {% set text = 'upper(' ~ cell ~ ')' %}
    {% set day = 'coalesce(' ~ part(text, '^([^:]*[^0-9:])[0-9]{1,2}:[0-9]{2}') ~ ', ' ~ text ~ ')' %}
    {% set readings, orders = {}, [] %}
    {% for spelling in dbt_impact.fetch_rows(
        'select distinct ' ~ day ~ ' as spelling from ' ~ input['rows'] ~ ' where not '
        ~ finds(text, '^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([T ][-+0-9:. ]+(Z|UTC)?)?$') ~ ' order by 1 limit 5000'
    ) | map(attribute='spelling') if ':' not in spelling %}
        {% set reading = dbt_impact.read_date(modules.re.sub('(?<=\\d)T$|[ ,@]+(AT )?$', '', spelling)) %}
        {% do readings.update({spelling: reading}) %}
        {% do orders.extend(reading['by_order']) if reading['by_order'] | length == 1 %}
    {% endfor %}
    {% set order = orders[0] if set(orders) | length == 1 else none %}
    {% set respelled = [] %}
    {% for spelling, reading in readings.items() %}
        {% set date = reading['date'] or reading['by_order'].get(order) %}
        {% if date %}
            {% do respelled.append(dbt_impact.sql_literals([spelling, date]) | join(' then ')) %}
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
        'coalesce(case ' ~ day ~ ' when ' ~ respelled | join(' when ') ~ " end || coalesce(' ' || "
        ~ dbt_impact.as_type(hour_of_day) ~ ' || ' ~ rest ~ ", ''), " ~ cell ~ ')'
    ) }}
{% endmacro %}
