models:
  - name: int_order_payments
    description: Successful payments and their refunds per order, in the order's currency.
    config:
      tags: [finance]
