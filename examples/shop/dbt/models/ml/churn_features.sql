{% set cutoff = "date '" ~ var('churn_cutoff_date') ~ "'" -%}

with customers as (

    select * from {{ ref('customers') }}

),

orders as (

    select * from {{ ref('fct_orders') }}

),

tickets as (

    select * from {{ ref('stg_support_tickets') }}

),

order_gaps as (

    select
        customer_id,
        order_date,
        amount_usd,
        order_date - lag(order_date) over (partition by customer_id order by ordered_at) as gap_days
    from orders
    where order_status <> 'cancelled' and order_date < {{ cutoff }}

),

order_features as (

    select
        customer_id,
        {{ cutoff }} - max(order_date) as days_since_last_order,
        count(*) as order_count,
        sum(amount_usd) as total_spend,
        avg(gap_days) as avg_days_between_orders
    from order_gaps
    group by customer_id

),

ticket_features as (

    select
        customer_id,
        count(*) as ticket_count,
        avg(satisfaction_score) as avg_satisfaction
    from tickets
    where opened_at < {{ cutoff }}
    group by customer_id

)

select
    customers.customer_id,
    customers.email_hash,
    split_part(customers.email, '@', 2) as email_domain,
    customers.phone is not null as has_phone,
    customers.region,
    {{ cutoff }} - cast(customers.signed_up_at as date) as tenure_days,
    order_features.days_since_last_order,
    order_features.order_count,
    order_features.total_spend,
    order_features.avg_days_between_orders,
    coalesce(ticket_features.ticket_count, 0) as ticket_count,
    ticket_features.avg_satisfaction
from customers
inner join order_features on customers.customer_id = order_features.customer_id
left join ticket_features on customers.customer_id = ticket_features.customer_id
