{% snapshot measurement_status_history %}

{{ config(unique_key='measurement_id', strategy='check', check_cols=['status']) }}

select
    measurement_id,
    status,
    performer
from {{ ref('stg_measurement') }}

{% endsnapshot %}
