dashboard_title: Dispatch
slug: dispatch
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {type: ROOT, children: [CHART-23]}
  CHART-23: {type: CHART, meta: {chartId: 23, uuid: 00000000-0000-4000-8000-000000000023}}
metadata: {cross_filters_enabled: false}
uuid: 00000000-0000-4000-8000-000000000032
version: 1.0.0
