with source as (

    select * from {{ source('raw', 'refunds') }}

),

renamed as (

    select
        id as refund_id,
        payment_id,
        {{ from_cents('amount_cents') }} as refund_amount,
        reason as refund_reason,
        created_at as refunded_at
    from source

)

select * from renamed
