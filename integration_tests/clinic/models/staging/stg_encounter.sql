select
    encounter_id,
    patient_id,
    encounter_class,
    status,
    ward,
    started_on,
    ended_on
from {{ ref('raw_encounter') }}
