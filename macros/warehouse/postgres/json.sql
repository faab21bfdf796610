{# jsonb cannot hold the character zero. #}
{% macro postgres__try_json(text) %}
    {{ return(
        dbt_impact.try_json_function() ~ '(replace(' ~ text ~ ', '
        ~ dbt_impact.sql_literals(['\\u0000', '\\ufffd']) | join(', ') ~ '))'
    ) }}
{% endmacro %}


{#
    Before version 16, only a function can catch a cast that fails. The planner takes every JSON
    array for 100 items, and would spend seconds compiling a query that it thinks is huge.
#}
{% macro postgres__prepare_json() %}
    set local jit = off;
    create or replace function {{ dbt_impact.try_json_function() }}(document text) returns jsonb
    language plpgsql immutable strict as $$
    begin
        return cast(document as jsonb);
    exception when data_exception or program_limit_exceeded then
        return null;
    end
    $$
{% endmacro %}


{% macro try_json_function() %}
    {{ return(this.incorporate(path={'identifier': 'impact_try_json'}).include(database=false)) }}
{% endmacro %}


{% macro postgres__json_at(document, path) %}
    {{ return('(' ~ document ~ " #> '{" ~ path | replace('.', ',') ~ "}')") }}
{% endmacro %}


{% macro postgres__json_text(document, path) %}
    {{ return(document ~ " #>> '{" ~ path | replace('.', ',') ~ "}'") }}
{% endmacro %}


{% macro postgres__json_kind(value) %}
    {{ return('jsonb_typeof(' ~ value ~ ')') }}
{% endmacro %}


{% macro postgres__join_json_items(array, alias) -%}
    left join jsonb_array_elements({{ array }}) as {{ alias }} (item) on true
{%- endmacro %}


{% macro postgres__join_json_members(object, alias) -%}
    cross join jsonb_each({{ object }}) as {{ alias }}
{%- endmacro %}
