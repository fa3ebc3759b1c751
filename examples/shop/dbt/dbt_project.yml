name: shop
version: "1.0.0"
profile: shop

flags:
  send_anonymous_usage_stats: false

# Stands in for the loader a real shop would have, so one `dbt build` does everything.
on-run-start:
  - "{{ load_raw_data() }}"

vars:
  payment_methods: [card, paypal, bank_transfer, gift_card]
  # Fixed rather than current_date, so every build gives the same rows.
  churn_cutoff_date: "2026-05-01"

models:
  shop:
    +meta:
      owner: data-platform@example.com
    staging:
      +schema: staging
      +materialized: view
    intermediate:
      +schema: staging
      +materialized: ephemeral
    marts:
      +schema: marts
      +materialized: table
    ml:
      +schema: ml
      +materialized: table
      +meta:
        owner: growth@example.com

seeds:
  shop:
    +schema: raw

snapshots:
  shop:
    +schema: snapshots
