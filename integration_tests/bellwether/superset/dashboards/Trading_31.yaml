dashboard_title: Trading
slug: trading
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {type: ROOT, children: [CHART-21, CHART-22]}
  CHART-21: {type: CHART, meta: {chartId: 21, uuid: 00000000-0000-4000-8000-000000000021}}
  CHART-22: {type: CHART, meta: {chartId: 22, uuid: 00000000-0000-4000-8000-000000000022}}
metadata: {cross_filters_enabled: false}
uuid: 00000000-0000-4000-8000-000000000031
version: 1.0.0
