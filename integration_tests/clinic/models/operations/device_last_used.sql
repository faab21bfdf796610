select
    device_id,
    performer,
    measured_at as last_used_at
from {{ ref('stg_measurement') }}
qualify row_number() over (partition by device_id order by measured_at desc, measurement_id asc) = 1
