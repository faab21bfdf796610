select distinct
    code,
    unit
from {{ ref('stg_measurement') }}
