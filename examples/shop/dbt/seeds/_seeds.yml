seeds:
  - name: fx_rates
    description: Planning exchange rates, fixed for the year. They are not market rates.
    config:
      tags: [finance]
      meta:
        owner: finance@example.com
      column_types:
        usd_rate: decimal(8, 4)
    columns:
      - name: currency
        data_tests: [unique, not_null]
      - name: usd_rate
        description: US dollars per unit of the currency.

  - name: country_regions
    description: The sales region of each country the shop ships to.
    config:
      meta:
        owner: data-platform@example.com
    columns:
      - name: country_code
        data_tests: [unique, not_null]
