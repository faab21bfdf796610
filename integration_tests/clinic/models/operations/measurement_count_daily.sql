select
    measured_on,
    count(*) as measurements
from {{ ref('int_measurement_event') }}
group by 1
