info:
  name: Health
  type: http
  seq: 1
  tags:
    - smoke

http:
  method: GET
  url: "{{baseUrl}}/healthz"

runtime:
  scripts:
    - type: tests
      code: |-
        test("names the workspace", () => {
          expect(res.body.workspace).to.equal("Example");
        });
  assertions:
    - expression: res.status
      operator: eq
      value: "200"
    - expression: res.body.status
      operator: eq
      value: ok
