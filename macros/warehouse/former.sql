{% macro string_escapes() %}{{ return(dbt_impact.sql_dialect()['string_escapes']) }}{% endmacro %}
{% macro line_comments() %}{{ return(dbt_impact.sql_dialect()['line_comments']) }}{% endmacro %}
{% macro text_quirks() %}{{ return(dbt_impact.sql_dialect()['text_quirks']) }}{% endmacro %}
{% macro update_statistics(target) %}{% do dbt_impact.run_engine_step('update_statistics', target=target) %}{% endmacro %}
{% macro spark__zoned_log_time(x) %}{{ return(dbt_impact.log_time(x, 'timestamptz')) }}{% endmacro %}
{% macro snowflake__zoned_log_time(x) %}{{ return(dbt_impact.log_time(x, 'timestamptz')) }}{% endmacro %}
{% macro is_barred(privilege, relation) %}
    {{ return(dbt_impact.barred_tables(privilege, [relation.identifier], relation) | length > 0) }}
{% endmacro %}
