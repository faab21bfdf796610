select
    encounter_id,
    patient_id,
    ward,
    started_on as admitted_on,
    ended_on as discharged_on
from {{ ref('int_visit_completed') }}
where encounter_class = 'inpatient'
