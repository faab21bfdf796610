select
    ordered_on,
    sum(amount_cents) as refunded_cents
from {{ ref('orders_daily') }}
where status = 'refunded'
group by ordered_on
