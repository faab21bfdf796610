select
    *,
    lead(admitted_on) over stays as next_admitted_on
from {{ ref('int_inpatient_stay') }}
window stays as (partition by patient_id order by admitted_on)
