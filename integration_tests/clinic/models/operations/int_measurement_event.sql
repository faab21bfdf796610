{{ config(materialized='ephemeral') }}

select
    measurement_id,
    encounter_id,
    performer,
    measured_at::date as measured_on
from {{ ref('stg_measurement') }}
