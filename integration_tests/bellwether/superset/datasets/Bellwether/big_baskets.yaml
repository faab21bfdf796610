table_name: big_baskets
schema: main
sql: select ordered_on, channel from orders_daily where item_count > 3
columns:
  - {column_name: ordered_on, is_dttm: true}
  - {column_name: channel}
metrics:
  - {metric_name: baskets, expression: count(*)}
database_uuid: 00000000-0000-4000-8000-000000000001
uuid: 00000000-0000-4000-8000-000000000012
version: 1.0.0
