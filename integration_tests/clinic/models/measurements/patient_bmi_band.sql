-- value_quantity: transform, at one remove.
select
    patient_id,
    weight_kg / (height_m * height_m) as bmi,
    case when bmi >= 30 then 'high' when bmi >= 25 then 'raised' else 'usual' end as band
from {{ ref('int_body_mass') }}
