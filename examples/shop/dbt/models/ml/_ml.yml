models:
  - name: churn_features
    description: One row per customer who ordered before the cutoff date, with their activity up to it.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
      - name: days_since_last_order
        description: Days from the last order before the cutoff to the cutoff.
      - name: total_spend
        description: Payments before the cutoff, in US dollars.

  - name: churn_training_set
    description: The churn features with their label and a train/test split.
    columns:
      - name: churned
        description: True if the customer has not ordered since the cutoff.
        data_tests: [not_null]
