{# Arithmetic on row numbers instead of random(), so every build gives the same rows. #}
{% macro load_raw_data() %}

create schema if not exists raw;

create or replace table raw.customers as
select
    i as id,
    'customer' || i || '@example.com' as email,
    case when i % 6 > 0 then '+1-' || (201 + i // 100) || '-555-01' || lpad((i % 100)::varchar, 2, '0') end as phone,
    date '1960-01-01' + (i * 7919 % 16000)::int as date_of_birth,
    ['US', 'US', 'US', 'US', 'CA', 'GB', 'GB', 'DE', 'DE', 'FR', 'AU'][1 + i * 7 % 11] as country,
    i % 3 > 0 as marketing_opt_in,
    i % 97 = 0 as is_test,
    timestamp '2026-01-01' + to_minutes(i * 360 + i * 37 % 300) as created_at,
    created_at + to_days(i * 13 % 45) as updated_at
from range(1, 401) as t (i);

create or replace table raw.products as
select
    i as id,
    'SKU-' || (1000 + i) as sku,
    ['Compact', 'Classic', 'Pro'][1 + i % 3] || ' '
        || ['kettle', 'grinder', 'mug', 'flask', 'teapot', 'strainer', 'scale', 'timer'][1 + (i - 1) // 3] as name,
    ['coffee', 'drinkware', 'tea', 'tools'][1 + (i - 1) // 6] as category,
    899 + [30, 40, 0, 12, 20, 0, 15, 3][1 + (i - 1) // 3] * 100 + i % 3 * 600 as price_cents,
    price_cents * (40 + i * 7 % 20) // 100 as cost_cents
from range(1, 25) as t (i);

-- Each customer orders at their own pace and stops after a while, which gives churn something to find.
create or replace table raw.orders as
with placed as (
    select
        c.id as customer_id,
        c.country,
        c.created_at + to_days(n * (5 + c.id * 11 % 17)) + to_minutes(10 + (c.id * 53 + n * 211) % 900) as ordered_at
    from raw.customers as c, range(20) as t (n)
    where n < c.id * 31 % 19
),

numbered as (
    select *, row_number() over (order by ordered_at, customer_id) as id
    from placed
    where ordered_at < timestamp '2026-07-01'
)

select
    id,
    customer_id,
    case
        when id % 23 = 0 then 'cancelled'
        when ordered_at >= timestamp '2026-06-29' then 'placed'
        when ordered_at >= timestamp '2026-06-25' then 'shipped'
        when id % 17 = 0 then 'returned'
        else 'delivered'
    end as status,
    ['web', 'web', 'web', 'app', 'app', 'marketplace', 'web'][1 + id % 7] as channel,
    case country when 'US' then 'USD' when 'CA' then 'CAD' when 'GB' then 'GBP' when 'AU' then 'AUD' else 'EUR' end as currency,
    ordered_at
from numbered;

create or replace table raw.order_items as
select
    row_number() over (order by o.id, n) as id,
    o.id as order_id,
    p.id as product_id,
    1 + (o.id + n) % 5 // 4 as quantity,
    p.price_cents as unit_price_cents
from raw.orders as o
cross join range(3) as t (n)
join raw.products as p on p.id = 1 + (o.id * 5 + o.customer_id + n * 7) % 24
where n <= o.id % 3;

-- Every 13th order has a failed attempt before the payment that goes through.
create or replace table raw.payments as
select
    row_number() over (order by o.id, attempt) as id,
    o.id as order_id,
    ['card', 'card', 'card', 'card', 'card', 'paypal', 'paypal', 'paypal', 'bank_transfer', 'gift_card'][1 + (o.id + o.customer_id) % 10] as method,
    case when attempt = 0 or o.status = 'cancelled' then 'failed' else 'succeeded' end as status,
    (select sum(quantity * unit_price_cents) from raw.order_items where order_id = o.id)::bigint as amount_cents,
    o.ordered_at + to_minutes(1 + attempt) as created_at
from raw.orders as o, range(2) as t (attempt)
where attempt = 1 or o.id % 13 = 0;

create or replace table raw.refunds as
select
    row_number() over (order by p.id) as id,
    p.id as payment_id,
    p.amount_cents // (1 + p.id % 2) as amount_cents,
    ['damaged', 'wrong_item', 'changed_mind'][1 + p.id % 3] as reason,
    p.created_at + to_days(3 + p.id % 3) as created_at
from raw.payments as p
join raw.orders as o on o.id = p.order_id
where o.status = 'returned' and p.status = 'succeeded';

create or replace table raw.support_tickets as
select
    row_number() over (order by o.id) as id,
    o.customer_id,
    o.id as order_id,
    c.email as requester_email,
    case when o.status = 'returned' then 'return' else ['delivery', 'billing', 'product'][1 + o.id % 3] end as topic,
    case when o.id % 4 > 0 then 1 + o.id * 3 % 5 end as satisfaction,
    o.ordered_at + to_days(1) as opened_at,
    case when o.status not in ('placed', 'shipped') then opened_at + to_hours(1 + o.id * 7 % 72) end as closed_at
from raw.orders as o
join raw.customers as c on c.id = o.customer_id
where o.status = 'returned' or o.id % 11 = 0;

{% endmacro %}
