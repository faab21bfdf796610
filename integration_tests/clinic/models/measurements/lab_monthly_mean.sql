-- value_quantity: transform.
select
    code,
    date_trunc('month', measured_at) as measured_month,
    avg(value_quantity) as mean_value
from {{ ref('int_measurement_final') }}
group by all
