select count(*) as exported_rows from {{ ref('lab_result_export') }}
