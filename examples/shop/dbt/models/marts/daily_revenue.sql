with orders as (

    select * from {{ ref('fct_orders') }}

),

daily as (

    select
        order_date,
        count(*) as order_count,
        sum(amount_usd) as revenue,
        sum(refunded_usd) as refunds
    from orders
    where order_status <> 'cancelled'
    group by order_date

)

select
    *,
    revenue - refunds as net_revenue,
    sum(revenue) over (
        partition by date_trunc('month', order_date) order by order_date
    ) as revenue_month_to_date
from daily
