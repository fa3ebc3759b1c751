-- The accounting system's import needs these exact columns and types.
CREATE OR REPLACE TABLE shop.finance.monthly_export (
    period VARCHAR,
    region VARCHAR,
    order_count INTEGER,
    gross_revenue DECIMAL(14, 2),
    net_revenue DECIMAL(14, 2),
    revenue_share DECIMAL(5, 4)
);

INSERT INTO shop.finance.monthly_export
WITH company AS (
    SELECT CAST(date_trunc('month', order_date) AS DATE) AS month_start, sum(revenue) AS revenue
    FROM shop.marts.daily_revenue
    GROUP BY 1
)
SELECT
    strftime(r.month_start, '%Y-%m'),
    r.region,
    r.order_count,
    r.gross_usd,
    r.net_usd,
    r.gross_usd / company.revenue
FROM shop.finance.monthly_by_region AS r
JOIN company ON company.month_start = r.month_start;
