CREATE SCHEMA IF NOT EXISTS shop.finance;

-- Refunds are negative entries, so any sum of the ledger is net.
CREATE OR REPLACE TABLE shop.finance.order_ledger AS
SELECT
    o.order_id,
    o.order_date,
    c.region,
    c.email AS billing_email,
    'sale' AS entry_type,
    o.amount_usd
FROM shop.marts.fct_orders AS o
JOIN shop.marts.dim_customers AS c ON c.customer_id = o.customer_id
WHERE o.order_status <> 'cancelled';

INSERT INTO shop.finance.order_ledger (order_id, order_date, region, billing_email, entry_type, amount_usd)
SELECT o.order_id, o.order_date, c.region, c.email, 'refund', -o.refunded_usd
FROM shop.marts.fct_orders AS o
JOIN shop.marts.dim_customers AS c ON c.customer_id = o.customer_id
WHERE o.refunded_usd > 0;
