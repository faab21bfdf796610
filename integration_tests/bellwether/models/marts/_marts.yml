version: 2

groups:
  - name: commerce
    owner: {name: Dana Fleece, email: dana@bellwether.example}

models:
  - name: orders_daily
    description: One row for each order, rebuilt every night.
    config:
      meta:
        impact: {tier: 1, steward: Dana Fleece, certified_on: 2026-01-12}
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: ship_region
        description: Where the parcel goes.
        data_tests:
          - not_null:
              config:
                enabled: "{{ var('night') < 23 }}"
