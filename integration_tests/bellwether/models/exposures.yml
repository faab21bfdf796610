version: 2

exposures:
  - name: region_mix_panel
    type: dashboard
    owner: {name: Sam Shearer, email: sam@bellwether.example}
    depends_on:
      - ref('orders_daily')
    config:
      meta:
        impact:
          audience: internal
          on_incident: banner
          reads_as: svc_metabase
          columns:
            orders_daily: [ordered_on, ship_region]

  - name: board_pack
    type: analysis
    owner: {name: Ilse Tally, email: ilse@bellwether.example}
    depends_on:
      - ref('revenue_monthly')
    config:
      meta:
        impact:
          audience: executive
          on_incident: hold
          columns:
            revenue_monthly: [revenue_month, revenue_cents]

  - name: finance_dashboard
    type: dashboard
    owner: {name: Ilse Tally, email: ilse@bellwether.example}
    depends_on:
      - ref('revenue_daily')
      - ref('refunds_daily')
    config:
      meta:
        impact:
          audience: internal
          on_incident: banner
          columns:
            revenue_daily: [ordered_on, revenue_cents]
            refunds_daily: [ordered_on, refunded_cents]

  - name: channel_dashboard
    type: dashboard
    owner: {name: Sam Shearer, email: sam@bellwether.example}
    depends_on:
      - ref('channel_mix')
    config:
      meta:
        impact:
          audience: internal
          on_incident: banner
          columns:
            channel_mix: [channel, orders]

  - name: warehouse_wallboard
    type: dashboard
    owner: {name: Noor Bobbin, email: noor@bellwether.example}
    depends_on:
      - ref('orders_daily')
      - ref('late_orders')
    config:
      meta:
        impact:
          audience: internal
          on_incident: banner
          reads_as: svc_wallboard
          columns:
            orders_daily: [days_to_ship, order_id]
            late_orders: [order_id]

  - name: churn_scores
    type: ml
    owner: {name: Wen Carder, email: wen@bellwether.example}
    depends_on:
      - ref('customer_value')
    config:
      meta:
        impact:
          audience: internal
          on_incident: banner
          columns:
            customer_value: [customer_id, last_ordered_on, lifetime_cents]
