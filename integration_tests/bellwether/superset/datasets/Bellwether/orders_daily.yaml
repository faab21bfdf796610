table_name: orders_daily
schema: main
main_dttm_col: ordered_on
columns:
  - {column_name: ordered_on, is_dttm: true}
  - {column_name: channel}
  - {column_name: status}
  - {column_name: item_count}
  - {column_name: amount_cents}
  - {column_name: tax_cents}
  - {column_name: days_to_ship}
  - {column_name: is_late, expression: days_to_ship > 3}
metrics:
  - {metric_name: orders, expression: count(*)}
  - {metric_name: net_sales, expression: sum(amount_cents - tax_cents) / 100}
database_uuid: 00000000-0000-4000-8000-000000000001
uuid: 00000000-0000-4000-8000-000000000011
version: 1.0.0
