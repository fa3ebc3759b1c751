sources:
  - name: raw
    description: Copies of the storefront, payment provider and help desk tables.
    config:
      meta:
        owner: data-platform@example.com
    tables:
      - name: customers
        description: One row per account, test accounts included.
        columns:
          - name: id
            data_tests: [unique, not_null]
          - name: email
            description: Login and contact address.
            config:
              tags: [pii]
          - name: phone
            description: Optional number for delivery updates.
            config:
              tags: [pii]
          - name: date_of_birth
            config:
              tags: [pii]
          - name: is_test
            description: Accounts that staff use to try the checkout.

      - name: orders
        description: One row per checkout.

      - name: order_items
        description: One row per product in an order.

      - name: products
        description: The catalogue. A product has the same list price in every currency.

      - name: payments
        description: One row per payment attempt, failed ones included.
        config:
          tags: [finance]
        columns:
          - name: amount_cents
            description: Amount charged, in hundredths of the order's currency.

      - name: refunds
        description: Full and partial refunds of successful payments.
        config:
          tags: [finance]

      - name: support_tickets
        description: One row per help desk ticket.
        columns:
          - name: requester_email
            description: Address the ticket was sent from.
            config:
              tags: [pii]
