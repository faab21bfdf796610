{#
    `flatten` takes no `on`, so `outer` is what keeps a row that has no items. Its other columns are
    renamed, since a query may have a `path` or an `index` of its own.
#}
{% macro join_flattened(input, alias, is_outer=false, key=none, value='item') -%}
    cross join table(flatten(input => {{ input }}{{ ', outer => true' if is_outer }})) as {{ alias }} (
        {{ alias }}_seq, {{ key or alias ~ '_key' }}, {{ alias }}_path, {{ alias }}_index, {{ value }}, {{ alias }}_this
    )
{%- endmacro %}
