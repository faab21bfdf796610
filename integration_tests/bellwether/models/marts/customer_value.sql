select
    customers.customer_id,
    customers.email_address,
    sum(orders.amount_cents) as lifetime_cents,
    max(orders.ordered_on) as last_ordered_on
from {{ ref('stg_customers') }} as customers
inner join {{ ref('orders_daily') }} as orders on customers.customer_id = orders.customer_id
group by customers.customer_id, customers.email_address
