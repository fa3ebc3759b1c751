select date '2026-01-01' + cast(n as integer) as date_day
from range(365) as days (n)
