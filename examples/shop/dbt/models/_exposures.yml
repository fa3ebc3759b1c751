exposures:
  - name: executive_dashboard
    label: Executive dashboard
    description: Revenue, customer segments and best sellers for the weekly review.
    type: dashboard
    maturity: high
    url: https://bi.example.com/dashboards/executive
    owner:
      name: Finance
      email: finance@example.com
    depends_on:
      - ref('daily_revenue')
      - ref('customers')
      - ref('product_sales')
      - metric('average_order_value')

  - name: churn_model
    label: Churn model
    description: Picks the customers who get a win-back offer.
    type: ml
    maturity: medium
    owner:
      name: Growth
      email: growth@example.com
    depends_on:
      - ref('churn_features')
      - ref('churn_training_set')
