{# Delta and Iceberg can replace a table and delete rows. Plain files can do neither. #}
{% macro spark_table_format() %}
    {% set name = 'delta' if target.type == 'databricks' else config.get('file_format') %}
    {{ return(name if name in ('delta', 'iceberg') else 'parquet') }}
{% endmacro %}


{#
    The adapters' own statement works only in a model, and under `location_root` it would put a
    model's several tables at one path. With `or replace`, a second refresh would silently empty a
    table that the first is still loading.
#}
{% macro spark__create_table_statement(target, query) %}
    {{ return('create table ' ~ target ~ ' using ' ~ dbt_impact.spark_table_format() ~ ' as\n' ~ query) }}
{% endmacro %}


{# `create or replace view` would drop its grants. #}
{% macro spark__view_statement(target, query, existing) %}
    {{ return(('alter view ' if existing else 'create or replace view ') ~ target ~ ' as\n' ~ query) }}
{% endmacro %}


{#
    `or replace` keeps a table's grants and history. Overwriting plain files deletes them before the
    new ones are written, so there the tables trade places.
#}
{% macro spark__replace_rows(target, fresh) %}
    {% set format = dbt_impact.spark_table_format() %}
    {% if format == 'parquet' %}
        {% do dbt_impact.run_statement('drop table ' ~ target) %}
        {% do dbt_impact.run_statement('alter table ' ~ fresh ~ ' rename to ' ~ target) %}
    {% else %}
        {% do dbt_impact.run_statement('create or replace table ' ~ target ~ ' using ' ~ format ~ ' as select * from ' ~ fresh) %}
    {% endif %}
{% endmacro %}


{# Outside Unity Catalog, Databricks refuses to rename a managed Delta table on S3. #}
{% macro spark__put_in_place(target, fresh, existing) %}
    {% if dbt_impact.spark_table_format() == 'delta' and dbt_impact.is_metastore(target.database) %}
        {% do drop_relation_if_exists(existing if existing and not existing.is_table else none) %}
        {% do dbt_impact.spark__replace_rows(target, fresh) %}
        {% do adapter.drop_relation(fresh) %}
    {% else %}
        {% do dbt_impact.default__put_in_place(target, fresh, existing) %}
    {% endif %}
{% endmacro %}


{% macro spark__delete_rows(target, condition) %}
    {% if dbt_impact.spark_table_format() == 'parquet' %}
        {% set kept = target.incorporate(path={'identifier': target.identifier ~ '__dbt_tmp'}) %}
        {% do dbt_impact.run_statement('drop table if exists ' ~ kept) %}
        {% do dbt_impact.run_statement(dbt_impact.spark__create_table_statement(
            kept, 'select * from ' ~ target ~ ' where (' ~ condition ~ ') is not true'
        )) %}
        {% do dbt_impact.spark__replace_rows(target, kept) %}
    {% else %}
        {% do dbt_impact.default__delete_rows(target, condition) %}
    {% endif %}
{% endmacro %}


{# Delta allows a time without a zone by itself only in a new table. #}
{% macro spark__add_column(target, column) %}
    {% if column.dtype == 'timestamp_ntz' and dbt_impact.spark_table_format() == 'delta' %}
        {% do dbt_impact.run_statement('alter table ' ~ target ~ " set tblproperties ('delta.feature.timestampNtz' = 'supported')") %}
    {% endif %}
    {% do dbt_impact.default__add_column(target, column) %}
{% endmacro %}
