{% macro redshift__try_json(text) %}
    {{ return('case when can_json_parse(' ~ text ~ ') then json_parse(' ~ text ~ ') end') }}
{% endmacro %}


{# Without this, a path is read in lower case and never finds `eventTime`. #}
{% macro redshift__prepare_json() %}
    {{ return('set enable_case_sensitive_super_attribute to true') }}
{% endmacro %}


{% macro redshift__json_at(document, path) %}
    {{ return(document ~ '.' ~ path) }}
{% endmacro %}


{% macro redshift__json_text(document, path) %}
    {{ return(dbt_impact.super_text(document ~ '.' ~ path)) }}
{% endmacro %}


{% macro super_text(value) -%}
    case
        when json_typeof({{ value }}) = 'string' then cast({{ value }} as varchar(65535))
        when json_typeof({{ value }}) != 'null' then json_serialize({{ value }})
    end
{%- endmacro %}


{% macro redshift__json_kind(value) %}
    {{ return('json_typeof(' ~ value ~ ')') }}
{% endmacro %}


{# Only a bare path can be unnested, and a value of the wrong kind gives no rows by itself. #}
{% macro redshift__json_of_kind(value, kind) %}
    {{ return(value) }}
{% endmacro %}


{% macro redshift__join_json_items(array, alias) -%}
    left join {{ array }} as {{ alias }}_item on true
{%- endmacro %}


{% macro redshift__join_json_members(object, alias) -%}
    , unpivot {{ object }} as {{ alias }}_value at {{ alias }}_key
{%- endmacro %}


{% macro redshift__joined_json(alias, part) %}
    {{ return(alias ~ '_' ~ part) }}
{% endmacro %}
