{# VARIANT came with Spark 4, so a JSON value is held as its text. #}

{# `get_json_object` stops after the first value. In a list, whatever follows that is read too. #}
{% macro spark__try_json(text) %}
    {{ return("case when json_array_length('[' || " ~ text ~ " || ']') = 1 then " ~ text ~ ' end') }}
{% endmacro %}


{# Under a wildcard a string keeps its quotes, and so is not taken for what it spells. #}
{% macro spark__json_at(document, path) %}
    {{ return("get_json_object('[' || " ~ document ~ " || ']', '$[*]." ~ path ~ "')") }}
{% endmacro %}


{% macro spark__json_text(document, path) %}
    {{ return('get_json_object(' ~ document ~ ", '$." ~ path ~ "')") }}
{% endmacro %}


{% macro spark__json_kind(value) -%}
    decode(left(btrim({{ value }}, ' \t\n\r'), 1), '{', 'object', '[', 'array', 'n', 'null', null, 'null', 'scalar')
{%- endmacro %}


{% macro spark__join_json_items(array, alias) -%}
    cross join lateral explode_outer(from_json({{ array }}, 'array<string>')) as {{ alias }} (item)
{%- endmacro %}


{% macro spark__join_json_members(object, alias) -%}
    cross join lateral explode(from_json({{ object }}, 'map<string, string>')) as {{ alias }} (key, value)
{%- endmacro %}
