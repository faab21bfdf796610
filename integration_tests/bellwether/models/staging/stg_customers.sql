select
    customer_id,
    full_name,
    email as email_address,
    signed_up_on
from {{ ref('raw_customers') }}
