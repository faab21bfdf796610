{{ config(materialized='incremental', unique_key='measurement_id') }}

select
    measurement_id,
    performer,
    measured_at
from {{ ref('stg_measurement') }}
{% if is_incremental() %}
    where measured_at > (select max(logged.measured_at) from {{ this }} as logged)
{% endif %}
