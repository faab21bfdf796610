slice_name: Big baskets by channel
viz_type: pie
params:
  viz_type: pie
  groupby: [channel]
  metric: baskets
dataset_uuid: 00000000-0000-4000-8000-000000000012
uuid: 00000000-0000-4000-8000-000000000024
version: 1.0.0
