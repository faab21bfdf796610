select
    measurement_id,
    patient_id,
    encounter_id,
    code,
    value_quantity,
    unit,
    status,
    measured_at,
    device_id,
    performer
from {{ ref('raw_measurement') }}
