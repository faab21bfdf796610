select
    order_id,
    customer_id,
    ordered_on,
    channel,
    status,
    item_count,
    amount_cents,
    tax_cents,
    days_to_ship,
    {{ 'ship_region' if var('night') < 23 else 'promo_code' }}
from {{ ref('stg_orders') }}
