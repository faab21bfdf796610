select patient.patient_id
from {{ ref('stg_patient') }} as patient
where not exists (
    select * from {{ ref('stg_measurement') }} as measurement
    where measurement.patient_id = patient.patient_id
)
