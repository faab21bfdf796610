select
    patient_id,
    started_on as happened_on,
    ward
from {{ ref('stg_encounter') }}
union all by name
select
    code,
    measured_at::date as happened_on,
    patient_id
from {{ ref('stg_measurement') }}
