dataset: raw.payments
columns:
  - {name: id, type: integer, required: true, unique: true}
  - {name: order_id, type: integer, required: true}
  - {name: status, type: string, enum: [succeeded, failed]}
  - {name: amount_cents, type: integer, required: true}
