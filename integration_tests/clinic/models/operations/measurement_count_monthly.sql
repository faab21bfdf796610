select
    date_trunc('month', measured_on) as measured_month,
    sum(measurements) as measurements
from {{ ref('measurement_count_daily') }}
group by 1
