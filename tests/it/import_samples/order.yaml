Order:
  properties:
    id: {type: integer, readOnly: true}
    item: {$ref: '#/Item'}
    parent: {$ref: './order.yaml#/Order'}
    remote: {$ref: 'https://schemas.invalid/remote.json'}
    outside: {$ref: '../../../outside.json'}
Item:
  enum: [tea, coffee]
