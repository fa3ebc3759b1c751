{{ config(alias='dim_customers') }}

with customers as (

    select * from {{ ref('stg_customers') }}

),

orders as (

    select * from {{ ref('fct_orders') }}

),

regions as (

    select * from {{ ref('country_regions') }}

),

order_history as (

    select
        customer_id,
        min(order_date) as first_order_date,
        max(order_date) as last_order_date,
        count(*) as order_count,
        sum(amount_usd - refunded_usd) as lifetime_value
    from orders
    where order_status <> 'cancelled'
    group by customer_id

),

final as (

    select
        customers.customer_id,
        customers.email,
        customers.email_hash,
        customers.phone,
        customers.country_code,
        regions.region,
        customers.marketing_opt_in,
        customers.signed_up_at,
        order_history.first_order_date,
        order_history.last_order_date,
        coalesce(order_history.order_count, 0) as order_count,
        coalesce(order_history.lifetime_value, 0) as lifetime_value,
        case
            when order_history.lifetime_value >= 1000 then 'vip'
            when order_history.order_count > 1 then 'repeat'
            when order_history.order_count = 1 then 'one_time'
            else 'prospect'
        end as segment
    from customers
    left join order_history on customers.customer_id = order_history.customer_id
    left join regions on customers.country_code = regions.country_code

)

select * from final
