{{ config(materialized='incremental', unique_key='order_id', incremental_strategy='delete+insert') }}

with orders as (

    select * from {{ ref('stg_orders') }}
    {% if is_incremental() %}
    -- An order can still change during the 30-day return window.
    where order_date >= (select max(order_date) - interval 30 day from {{ this }})
    {% endif %}

),

customers as (

    select * from {{ ref('stg_customers') }}

),

order_items as (

    select * from {{ ref('stg_order_items') }}

),

payments as (

    select * from {{ ref('int_order_payments') }}

),

fx_rates as (

    select * from {{ ref('fx_rates') }}

),

item_counts as (

    select order_id, sum(quantity) as item_count
    from order_items
    group by order_id

),

final as (

    select
        orders.order_id,
        orders.customer_id,
        orders.ordered_at,
        orders.order_date,
        orders.order_status,
        orders.channel,
        orders.currency,
        cast(item_counts.item_count as integer) as item_count,
        round(coalesce(payments.paid_amount, 0) * fx_rates.usd_rate, 2) as amount_usd,
        round(coalesce(payments.gift_card_amount, 0) * fx_rates.usd_rate, 2) as gift_card_usd,
        round(coalesce(payments.refunded_amount, 0) * fx_rates.usd_rate, 2) as refunded_usd
    from orders
    -- Drops the orders of test accounts.
    inner join customers on orders.customer_id = customers.customer_id
    left join item_counts on orders.order_id = item_counts.order_id
    left join payments on orders.order_id = payments.order_id
    left join fx_rates on orders.currency = fx_rates.currency

)

select * from final
