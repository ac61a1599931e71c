opencollection: 1.0.0

info:
  name: Daemon

request:
  variables:
    - name: baseUrl
      value: http://127.0.0.1:3847

docs:
  content: Calls bruno-headless itself, so it works offline.
  type: text/markdown
bundled: false
extensions: {}
