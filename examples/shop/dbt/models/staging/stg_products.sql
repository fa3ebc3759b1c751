with source as (

    select * from {{ source('raw', 'products') }}

),

renamed as (

    select
        id as product_id,
        sku,
        name as product_name,
        category,
        {{ from_cents('price_cents') }} as list_price,
        {{ from_cents('cost_cents') }} as unit_cost_usd
    from source

)

select * from renamed
