slice_name: Orders a day
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: ordered_on
  metrics: [orders]
dataset_uuid: 00000000-0000-4000-8000-000000000011
uuid: 00000000-0000-4000-8000-000000000022
version: 1.0.0
