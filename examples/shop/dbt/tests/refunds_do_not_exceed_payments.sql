select order_id, amount_usd, refunded_usd
from {{ ref('fct_orders') }}
where refunded_usd > amount_usd
