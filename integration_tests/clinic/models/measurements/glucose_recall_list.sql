-- value_quantity: inspect. It is not in the output, yet it decides who is called back.
select
    patient.patient_id,
    patient.full_name,
    measurement.measured_at
from {{ ref('stg_measurement') }} as measurement
inner join {{ ref('stg_patient') }} as patient on measurement.patient_id = patient.patient_id
where measurement.code = 'glucose' and measurement.value_quantity > 11
