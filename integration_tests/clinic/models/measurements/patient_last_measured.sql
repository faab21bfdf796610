select
    patient.patient_id,
    (
        select max(measurement.measured_at)
        from {{ ref('int_measurement_final') }} as measurement
        where measurement.patient_id = patient.patient_id
    ) as last_measured_at
from {{ ref('stg_patient') }} as patient
