dashboard_title: Promotions
slug: promotions
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {type: ROOT, children: [CHART-24]}
  CHART-24: {type: CHART, meta: {chartId: 24, uuid: 00000000-0000-4000-8000-000000000024}}
metadata: {cross_filters_enabled: false}
uuid: 00000000-0000-4000-8000-000000000033
version: 1.0.0
