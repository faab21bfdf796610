{# Until their callers read `sql_dialect` themselves. #}
{% macro load_limits() %}{{ return(dbt_impact.sql_dialect()['load_limits']) }}{% endmacro %}
{% macro string_escapes() %}{{ return(dbt_impact.sql_dialect()['string_escapes']) }}{% endmacro %}
{% macro line_comments() %}{{ return(dbt_impact.sql_dialect()['line_comments']) }}{% endmacro %}
{% macro text_quirks() %}{{ return(dbt_impact.sql_dialect()['text_quirks']) }}{% endmacro %}
{% macro traps_data_errors() %}{{ return(dbt_impact.sql_dialect()['traps_data_errors']) }}{% endmacro %}
{% macro bills_for_scans() %}{{ return(dbt_impact.sql_dialect()['bills_for_scans']) }}{% endmacro %}
{% macro update_statistics(target) %}{% do dbt_impact.run_engine_step('update_statistics', target=target) %}{% endmacro %}
{% macro spark__zoned_log_time(x) %}{{ return(dbt_impact.log_time(x, 'timestamptz')) }}{% endmacro %}
{% macro snowflake__zoned_log_time(x) %}{{ return(dbt_impact.log_time(x, 'timestamptz')) }}{% endmacro %}
{% macro is_barred(privilege, relation) %}
    {{ return(dbt_impact.barred_tables(privilege, [relation.identifier], relation) | length > 0) }}
{% endmacro %}
{% macro log_adapter_note() %}
    {% do log(dbt_impact.adapter_note(), info=true) if dbt_impact.is_building() and dbt_impact.adapter_note() %}
    {{ return('') }}
{% endmacro %}
