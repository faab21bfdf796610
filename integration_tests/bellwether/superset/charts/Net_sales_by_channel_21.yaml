slice_name: Net sales by channel
viz_type: pie
params:
  viz_type: pie
  groupby: [channel]
  metric: net_sales
  adhoc_filters:
    - {expressionType: SIMPLE, clause: WHERE, subject: status, operator: ==, comparator: shipped}
dataset_uuid: 00000000-0000-4000-8000-000000000011
uuid: 00000000-0000-4000-8000-000000000021
version: 1.0.0
