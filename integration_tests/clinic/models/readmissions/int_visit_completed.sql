select
    encounter_id,
    patient_id,
    encounter_class,
    ward,
    started_on,
    ended_on
from {{ ref('stg_encounter') }}
where status = 'finished'
