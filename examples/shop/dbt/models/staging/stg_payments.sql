with source as (

    select * from {{ source('raw', 'payments') }}

),

renamed as (

    select
        id as payment_id,
        order_id,
        method as payment_method,
        status as payment_status,
        {{ from_cents('amount_cents') }} as amount,
        created_at as attempted_at
    from source

)

select * from renamed
