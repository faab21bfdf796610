select
    device_id,
    last_used.last_used_at + interval 90 day as service_due_at
from {{ ref('device_last_used') }} as last_used
inner join {{ ref('device_usage') }} as device_usage using (device_id)
where device_usage.readings >= 3
