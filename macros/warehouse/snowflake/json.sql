{# With `d`, the last of two equal keys wins, as on other engines. #}
{% macro snowflake__try_json(text) %}
    {{ return('try_parse_json(' ~ text ~ ", 'd')") }}
{% endmacro %}


{% macro snowflake__json_at(document, path) %}
    {{ return('get_path(' ~ document ~ ", '" ~ path ~ "')") }}
{% endmacro %}


{% macro snowflake__json_text(document, path) %}
    {{ return('cast(get_path(' ~ document ~ ", '" ~ path ~ "') as varchar)") }}
{% endmacro %}


{% macro snowflake__json_kind(value) %}
    {{ return('nullif(lower(typeof(' ~ value ~ ")), 'null_value')") }}
{% endmacro %}


{% macro snowflake__join_json_items(array, alias) %}
    {{ return(dbt_impact.join_flattened(array, alias, is_outer=true)) }}
{% endmacro %}


{% macro snowflake__join_json_members(object, alias) %}
    {{ return(dbt_impact.join_flattened(object, alias, key='key', value='value')) }}
{% endmacro %}


{#
    `flatten` takes no `on`, so `outer` is what keeps a row that has no items. Its other columns are
    renamed, since a query may have a `path` or an `index` of its own.
#}
{% macro join_flattened(input, alias, is_outer=false, key=none, value='item') -%}
    cross join table(flatten(input => {{ input }}{{ ', outer => true' if is_outer }})) as {{ alias }} (
        {{ alias }}_seq, {{ key or alias ~ '_key' }}, {{ alias }}_path, {{ alias }}_index, {{ value }}, {{ alias }}_this
    )
{%- endmacro %}
