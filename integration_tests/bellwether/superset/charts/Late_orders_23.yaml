slice_name: Late orders
viz_type: pie
params:
  viz_type: pie
  groupby: [is_late]
  metric: orders
dataset_uuid: 00000000-0000-4000-8000-000000000011
uuid: 00000000-0000-4000-8000-000000000023
version: 1.0.0
