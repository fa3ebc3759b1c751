with source as (

    select * from {{ source('raw', 'support_tickets') }}

),

renamed as (

    select
        id as ticket_id,
        customer_id,
        order_id,
        lower(requester_email) as requester_email,
        topic,
        satisfaction as satisfaction_score,
        opened_at,
        closed_at,
        date_diff('hour', opened_at, closed_at) as hours_to_close
    from source

)

select * from renamed
