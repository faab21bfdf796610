select
    channel,
    count(*) as orders
from {{ ref('orders_daily') }}
group by channel
