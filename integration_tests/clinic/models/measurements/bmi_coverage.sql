select
    patient.district,
    count(*) as patients,
    count(body_mass.patient_id) as patients_measured
from {{ ref('stg_patient') }} as patient
left join {{ ref('int_body_mass') }} as body_mass on patient.patient_id = body_mass.patient_id
group by patient.district
