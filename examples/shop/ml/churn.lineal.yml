feature_sets:
  - name: churn_inputs
    description: What the churn model knows of a customer.
    owner: growth@example.com
    data: ml.churn_training_set
    features:
      - email_domain
      - region
      - tenure_days
      - days_since_last_order
      - order_count
      - total_spend
      - ticket_count
      - avg_satisfaction

models:
  # The dbt exposure. Its versions come from the runs that write the file.
  - name: churn_model
    artifacts: [s3://shop-ml/churn/model.joblib]
    purpose: Ranks customers by how likely they are to stop ordering, for a win-back offer.
    limitations: Knows nothing of customers who have never ordered. Not for prices or credit.
    human_oversight: The growth team reviews each list before offers go out, and can withdraw it.
    risk_class: minimal
    data: ml.churn_training_set
    features: [churn_inputs]
    label: churned
