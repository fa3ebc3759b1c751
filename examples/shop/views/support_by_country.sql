with tickets as (
    select customer_id, count(*) as tickets from raw.support_tickets group by all
)
select
    v.country_code,
    sum(v.revenue) as revenue,
    coalesce(sum(t.tickets), 0)::bigint as tickets
from customer_value as v
left join tickets as t on t.customer_id = v.customer_id
group by all
