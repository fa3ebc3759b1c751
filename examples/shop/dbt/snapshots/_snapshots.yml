snapshots:
  - name: customers_snapshot
    description: History of each customer's address and marketing consent.
    config:
      meta:
        owner: data-platform@example.com
    columns:
      - name: email
        config:
          tags: [pii]
