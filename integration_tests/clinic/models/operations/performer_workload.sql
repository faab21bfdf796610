select
    measurement.performer,
    encounter.ward,
    count(*) as measurements
from {{ ref('int_measurement_event') }} as measurement
inner join {{ ref('stg_encounter') }} as encounter using (encounter_id)
group by measurement.performer, encounter.ward
