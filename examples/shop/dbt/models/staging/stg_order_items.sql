with source as (

    select * from {{ source('raw', 'order_items') }}

),

renamed as (

    select
        id as order_item_id,
        order_id,
        product_id,
        quantity,
        {{ from_cents('quantity * unit_price_cents') }} as line_amount
    from source

)

select * from renamed
