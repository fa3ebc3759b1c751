CREATE OR REPLACE VIEW shop.finance.monthly_by_region AS
SELECT
    CAST(date_trunc('month', order_date) AS DATE) AS month_start,
    region,
    count(DISTINCT order_id) AS order_count,
    sum(CASE WHEN entry_type = 'sale' THEN amount_usd ELSE 0 END) AS gross_usd,
    sum(amount_usd) AS net_usd
FROM shop.finance.order_ledger
GROUP BY 1, 2;
