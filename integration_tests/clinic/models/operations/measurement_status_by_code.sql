with measurement as (
    select
        measurement_id,
        code,
        status
    from {{ ref('stg_measurement') }}
)

select * from measurement
pivot (count(measurement_id) for status in ('final', 'preliminary'))
