info:
  name: Wrong token
  type: http
  seq: 2

http:
  method: POST
  url: "{{baseUrl}}/mcp"
  body:
    type: json
    data: |-
      {"jsonrpc": "2.0", "id": {{id}}, "method": "tools/list"}
  auth:
    type: bearer
    token: "{{$randomUUID}}"

runtime:
  scripts:
    - type: before-request
      code: bru.setVar("id", Date.now());
  assertions:
    - expression: res.status
      operator: eq
      value: "401"

docs: A request with a body, auth and a script. The daemon must turn it away.
