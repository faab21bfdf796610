select
    ward,
    count(*) as discharges,
    avg(is_readmitted::integer) as readmission_rate
from {{ ref('fct_readmission') }}
group by ward
