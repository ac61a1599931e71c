name: other-port
variables:
  - name: baseUrl
    value: http://127.0.0.1:{{process.env.BRUNO_MCP_PORT}}
