select
    performer,
    ward,
    rank() over (partition by ward order by measurements desc) as workload_rank
from {{ ref('performer_workload') }}
