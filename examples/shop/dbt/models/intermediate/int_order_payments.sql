with payments as (

    select * from {{ ref('stg_payments') }}

),

refunds as (

    select * from {{ ref('stg_refunds') }}

),

refunds_by_payment as (

    select payment_id, sum(refund_amount) as refund_amount
    from refunds
    group by payment_id

)

select
    payments.order_id,
    {%- for method in var('payment_methods') %}
    sum(case when payments.payment_method = '{{ method }}' then payments.amount else 0 end) as {{ method }}_amount,
    {%- endfor %}
    sum(payments.amount) as paid_amount,
    coalesce(sum(refunds_by_payment.refund_amount), 0) as refunded_amount
from payments
left join refunds_by_payment on payments.payment_id = refunds_by_payment.payment_id
where payments.payment_status = 'succeeded'
group by payments.order_id
