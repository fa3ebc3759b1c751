sources:
  - path: dbt
  - path: finance
    dialect: duckdb
  - path: dashboards
    dialect: duckdb
  - path: contracts
  - path: ml
  - path: history
    dialect: duckdb
    database: shop
    schedule: 1h

runners:
  - type: dbt
    project: dbt
    program: ../../.venv-dbt/bin/dbt
    arguments: [--profiles-dir, .]
  - type: command
    name: duckdb
    jobs: [finance/*.sql]
    command: [../../.venv/bin/python, run_sql.py, "{file}"]
  - type: skip
    jobs: [shop_nightly, shop_nightly.*, score_churn]
    reason: The example's Airflow is made up.

slas:
  - job: shop_nightly
    max_duration: 1h
    finish_by: "06:00"

tag_rules:
  - {tag: pii, kinds: dashboard}

teams:
  finance: ["finance_*"]
  growth: ["growth_*"]
  support: [support_desk]

types:
  - name: spreadsheet
    icon: "📊"
    description: A workbook that people fill by hand.

datasets:
  - name: raw.payments
    authoritative: The payment provider's ledger.
    tier: bronze
    handling: Card numbers stay with the provider. Rows are kept for ten years.
  - name: daily_revenue
    certified: true
    tier: gold
  - name: finance.monthly_export
    owner: finance@example.com
    purpose: Month-end figures for the accountants.
    classification: confidential
    update_frequency: monthly
  - name: Weekly Sales
    owner: finance@example.com
  - name: fct_orders.amount_usd
    reason: Customers pay in their own currency, and the shop reports in US dollars.
  - name: board_pack
    kind: spreadsheet
    owner: finance@example.com
    columns: [month, net_revenue]

links:
  - from: monthly_export.net_revenue
    to: board_pack.net_revenue
    reason: Pasted in at each month's end.
