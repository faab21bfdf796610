select
    patient_id,
    full_name,
    birth_date,
    district
from {{ ref('raw_patient') }}
