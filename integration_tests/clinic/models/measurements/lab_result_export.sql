-- value_quantity: copy, renamed.
select
    measurement_id,
    patient_id,
    code,
    value_quantity as result,
    unit
from {{ ref('int_measurement_final') }}
