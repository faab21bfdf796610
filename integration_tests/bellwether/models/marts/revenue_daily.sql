with orders as (
    select * from {{ ref('orders_daily') }}
)

select
    ordered_on,
    sum(amount_cents) as revenue_cents
from orders
where status = 'shipped'
group by ordered_on
