-- value_quantity: transform.
select
    patient_id,
    max(value_quantity) filter (where code = 'height') / 100 as height_m,
    max(value_quantity) filter (where code = 'weight') as weight_kg
from {{ ref('int_measurement_final') }}
group by patient_id
