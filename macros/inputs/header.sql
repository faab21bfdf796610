{% macro header_key(header) %}
    {{ return(modules.re.sub('[\\s_-]+', '_', header | replace('\ufeff', '') | trim | lower)) }}
{% endmacro %}


{# Find the wanted columns, whatever their case or padding. Maps each one found to its Column. #}
{% macro match_header(var_name, relation, wanted, required) %}
    {% set label = dbt_impact.input_label(var_name) %}
    {% if not dbt_impact.relation_exists(relation) %}
        {% do dbt_impact.fail(
            label ~ ' is not in the warehouse, or this role cannot see ' ~ relation.render()
            ~ '. Build it with the registry: ' ~ dbt_impact.refresh_command()
        ) %}
    {% endif %}

    {% set columns = adapter.get_columns_in_relation(relation) %}
    {% set found = {} %}
    {% for column in columns %}
        {% set key = dbt_impact.header_key(column.name) %}
        {% if key in found %}
            {% do dbt_impact.fail(label ~ ' has two columns named ' ~ key ~ '. Remove one.') %}
        {% elif key in wanted %}
            {% do found.update({key: column}) %}
        {% endif %}
    {% endfor %}

    {% set missing = required | reject('in', found) | list %}
    {% if missing %}
        {% do dbt_impact.fail(label ~ ' ' ~ dbt_impact.header_fault(
            relation, columns | map(attribute='name') | list, missing
        )) %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{# Why a required column is missing, and the fix. #}
{% macro header_fault(relation, headers, missing) %}
    {% for delimiter, spelling, word in [(';', ';', 'semicolons'), ('\t', '\\t', 'tabs'), ('|', '|', 'pipes')] %}
        {% if headers | length == 1 and delimiter in headers[0] %}
            {{ return(
                'is separated by ' ~ word ~ ', so it loaded as one column. Save it with commas, or'
                ~ ' set delimiter: "' ~ spelling ~ '" in the seed\'s config, then build with --full-refresh.'
            ) }}
        {% endif %}
    {% endfor %}

    {% for row in dbt_impact.fetch('select * from ' ~ relation.render() ~ ' limit 10') %}
        {% for cell in row.values() if cell is string %}
            {% for word in modules.re.split('[;\t]', cell) if dbt_impact.header_key(word) in missing %}
                {{ return(
                    'has a title ("' ~ headers[0] ~ '") above its header. Delete the lines above the'
                    ~ ' row that names the columns, then build with --full-refresh.'
                ) }}
            {% endfor %}
        {% endfor %}
    {% endfor %}

    {{ return(
        'is missing the required column ' ~ missing | join(' and ') ~ '. Its header is: '
        ~ headers | join(', ') ~ '. Add or rename the column, then build with --full-refresh.'
    ) }}
{% endmacro %}
