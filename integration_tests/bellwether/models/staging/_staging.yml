version: 2

seeds:
  - name: raw_customers
    description: One row for each customer, as the shop records them.
    columns:
      - name: email
        config:
          meta: {classification: personal}
      - name: full_name
        config:
          meta: {classification: personal}

models:
  - name: stg_orders
    description: The shop's orders.
    columns:
      - name: channel
        description: Where the order was placed.
        config:
          meta: {term: sales channel}
