with source as (

    select * from {{ source('raw', 'customers') }}

),

renamed as (

    select
        id as customer_id,
        lower(trim(email)) as email,
        sha256(lower(trim(email))) as email_hash,
        phone,
        date_of_birth,
        country as country_code,
        marketing_opt_in,
        created_at as signed_up_at,
        updated_at
    from source
    where not is_test

)

select * from renamed
