select
    order_id,
    item_count,
    amount_cents / item_count as cents_per_item
from {{ ref('orders_daily') }}
