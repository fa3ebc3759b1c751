semantic_models:
  - name: orders
    description: Orders and their amounts in US dollars.
    model: ref('fct_orders')
    defaults:
      agg_time_dimension: order_date
    entities:
      - name: order
        type: primary
        expr: order_id
      - name: customer
        type: foreign
        expr: customer_id
    dimensions:
      - name: order_date
        type: time
        type_params:
          time_granularity: day
      - name: channel
        type: categorical
      - name: status
        type: categorical
        expr: order_status
    measures:
      - name: order_amount
        agg: sum
        expr: amount_usd
      - name: order_count
        agg: count
        expr: order_id

metrics:
  - name: revenue
    label: Revenue
    description: Successful payments in US dollars, before refunds.
    type: simple
    type_params:
      measure: order_amount
    config:
      meta:
        owner: finance@example.com

  - name: paid_orders
    label: Paid orders
    description: Orders that were not cancelled.
    type: simple
    type_params:
      measure: order_count
    filter: "{{ Dimension('order__status') }} <> 'cancelled'"
    config:
      meta:
        owner: finance@example.com

  - name: average_order_value
    label: Average order value
    description: Revenue per paid order.
    type: ratio
    type_params:
      numerator: revenue
      denominator: paid_orders
    config:
      meta:
        owner: growth@example.com
