{# Without `round`, one number of twenty digits would make the whole document unreadable. #}
{% macro bigquery__try_json(text) %}
    {{ return('safe.parse_json(' ~ text ~ ", wide_number_mode => 'round')") }}
{% endmacro %}


{% macro bigquery__json_at(document, path) %}
    {{ return('json_query(' ~ document ~ ", '$." ~ path ~ "')") }}
{% endmacro %}


{% macro bigquery__json_text(document, path) %}
    {{ return('json_value(' ~ document ~ ", '$." ~ path ~ "')") }}
{% endmacro %}


{% macro bigquery__json_kind(value) %}
    {{ return('json_type(' ~ value ~ ')') }}
{% endmacro %}


{% macro bigquery__join_json_items(array, alias) -%}
    left join unnest(array(select as struct item from unnest(json_query_array({{ array }})) as item)) as {{ alias }}
{%- endmacro %}


{# `json_keys` quotes and escapes a key that holds a dot, a quote or a backslash. #}
{% macro bigquery__join_json_members(object, alias) -%}
    cross join unnest(array(
        select as struct key, ({{ object }})[key] as value
        from (
            select
                case
                    when starts_with(spelled, '"') then regexp_replace(substr(spelled, 2, length(spelled) - 2), r'\\(.)', r'\1')
                    else spelled
                end as key
            from unnest(json_keys({{ object }}, 1)) as spelled
        )
    )) as {{ alias }}
{%- endmacro %}
