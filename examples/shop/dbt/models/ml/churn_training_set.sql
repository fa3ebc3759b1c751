with features as (

    select * from {{ ref('churn_features') }}

),

later_orders as (

    select * from {{ ref('fct_orders') }}
    where order_status <> 'cancelled' and order_date >= date '{{ var("churn_cutoff_date") }}'

)

select
    features.*,
    not exists (
        select 1 from later_orders where later_orders.customer_id = features.customer_id
    ) as churned,
    case when features.customer_id % 5 = 0 then 'test' else 'train' end as split
from features
