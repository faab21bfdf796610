-- value_quantity rides through the star and is never used, so this model does not depend on it.
with measurement as (
    select * from {{ ref('stg_measurement') }}
)

select
    device_id,
    count(*) as readings
from measurement
group by device_id
