groups:
  - name: finance
    owner:
      name: Finance
      email: finance@example.com

models:
  - name: customers
    description: One row per customer, with contact details and order history.
    config:
      meta:
        owner: growth@example.com
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
      - name: email
        config:
          tags: [pii]
      - name: phone
        config:
          tags: [pii]
      - name: region
        data_tests: [not_null]
      - name: lifetime_value
        description: Payments less refunds, in US dollars.
      - name: segment
        data_tests:
          - accepted_values:
              arguments:
                values: [vip, repeat, one_time, prospect]

  - name: fct_orders
    description: One row per order, with amounts in US dollars.
    config:
      group: finance
      access: public
      tags: [finance]
      meta:
        owner: finance@example.com
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments:
                to: ref('customers')
                field: customer_id
      - name: amount_usd
        description: Successful payments, before refunds.
        data_tests: [not_null]
      - name: gift_card_usd
        description: The part of amount_usd paid by gift card.
      - name: refunded_usd
        description: Refunds so far.

  - name: daily_revenue
    description: Revenue per day, in US dollars. Refunds count against the day of the order.
    config:
      group: finance
      tags: [finance]
      meta:
        owner: finance@example.com
    columns:
      - name: order_date
        data_tests: [unique, not_null]
      - name: revenue
        description: Successful payments for the day's orders, before refunds.
        data_tests: [not_null]
      - name: net_revenue
        description: Revenue less refunds.

  - name: product_sales
    description: Sales and margin per product, without cancelled and returned orders.
    config:
      meta:
        owner: growth@example.com
    columns:
      - name: product_id
        data_tests: [unique]

  - name: time_spine
    description: One row per day of 2026, for the metrics.
    time_spine:
      standard_granularity_column: date_day
    columns:
      - name: date_day
        granularity: day
