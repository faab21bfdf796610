select
    encounter_id,
    ward,
    discharged_on,
    coalesce(next_admitted_on - discharged_on <= 30, false) as is_readmitted
from {{ ref('int_stay_sequence') }}
