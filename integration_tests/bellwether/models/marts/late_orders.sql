select
    order_id,
    days_to_ship
from {{ ref('orders_daily') }}
where days_to_ship > 3
