select
    c.customer_id,
    c.country_code,
    count(*) as orders,
    round(sum(o.amount_usd), 2) as revenue
from fct_orders as o
join dim_customers as c on c.customer_id = o.customer_id
group by all
