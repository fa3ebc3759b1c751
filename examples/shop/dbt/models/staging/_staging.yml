models:
  - name: stg_customers
    description: Customers, without test accounts.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
      - name: email
        config:
          tags: [pii]
        data_tests: [unique]
      - name: email_hash
        description: SHA-256 of the normalised email, for matching without the address itself.
      - name: phone
        config:
          tags: [pii]
      - name: date_of_birth
        config:
          tags: [pii]

  - name: stg_orders
    description: All orders, cancelled ones included.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: order_status
        data_tests:
          - accepted_values:
              arguments:
                values: [placed, shipped, delivered, returned, cancelled]

  - name: stg_order_items
    description: Order lines, priced in the order's currency.
    columns:
      - name: product_id
        data_tests:
          - relationships:
              arguments:
                to: ref('stg_products')
                field: product_id

  - name: stg_products
    description: The catalogue, with prices and costs in whole currency units.
    columns:
      - name: product_id
        data_tests: [unique, not_null]

  - name: stg_payments
    description: Payment attempts, in the order's currency.
    config:
      tags: [finance]
    columns:
      - name: payment_id
        data_tests: [unique, not_null]
      - name: payment_method
        data_tests:
          - accepted_values:
              arguments:
                values: "{{ var('payment_methods') }}"

  - name: stg_refunds
    description: Refunds, in the order's currency.
    config:
      tags: [finance]
    columns:
      - name: payment_id
        data_tests:
          - relationships:
              arguments:
                to: ref('stg_payments')
                field: payment_id

  - name: stg_support_tickets
    description: Help desk tickets.
    columns:
      - name: ticket_id
        data_tests: [unique]
      - name: requester_email
        config:
          tags: [pii]
      - name: satisfaction_score
        description: From 1 to 5, or null if the customer did not answer.
