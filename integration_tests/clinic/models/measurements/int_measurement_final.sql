-- value_quantity: copy, through a star.
select * from {{ ref('stg_measurement') }}
where status = 'final'
