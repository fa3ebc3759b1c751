with order_items as (

    select * from {{ ref('stg_order_items') }}

),

products as (

    select * from {{ ref('stg_products') }}

),

orders as (

    select * from {{ ref('fct_orders') }}

),

fx_rates as (

    select * from {{ ref('fx_rates') }}

),

sales as (

    select
        order_items.product_id,
        sum(order_items.quantity) as units_sold,
        round(sum(order_items.line_amount * fx_rates.usd_rate), 2) as sales_usd
    from order_items
    inner join orders on order_items.order_id = orders.order_id
    inner join fx_rates on orders.currency = fx_rates.currency
    where orders.order_status not in ('cancelled', 'returned')
    group by order_items.product_id

)

select
    products.product_id,
    products.product_name,
    products.category,
    sales.units_sold,
    sales.sales_usd,
    sales.sales_usd - sales.units_sold * products.unit_cost_usd as margin_usd,
    rank() over (partition by products.category order by sales.sales_usd desc) as category_rank
from products
inner join sales on products.product_id = sales.product_id
