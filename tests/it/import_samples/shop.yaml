openapi: 3.0.3
info: {title: Shop}
servers:
  - url: http://{host}/v1/
    description: Local
    variables:
      host: {default: API_HOST}
security:
  - key: []
tags:
  - name: Orders & more
    description: What was bought.
paths:
  /orders/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer, minimum: 7}}
    put:
      summary: folder
      tags: [Orders & more]
      parameters:
        - {name: note, in: query, required: true, example: 50% off}
        - {name: page, in: query, schema: {type: integer}}
      requestBody:
        content:
          application/json:
            schema: {$ref: 'parts/order.yaml#/Order'}
      responses:
        200: {description: Saved}
    post:
      summary: Folder
      tags: [Orders & more]
      security: []
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                label: {type: string, example: receipt}
                scan: {type: string, format: binary}
      responses:
        200: {description: Saved}
  /login:
    post:
      tags: [environments]
      security:
        - user: []
      requestBody:
        content:
          application/x-www-form-urlencoded:
            example: {remember: yes please}
      responses:
        200: {description: In}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
    user: {type: http, scheme: basic}
