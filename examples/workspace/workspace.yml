opencollection: 1.0.0
info:
  name: "Example"
  type: workspace

collections:
  - name: "Daemon"
    path: "daemon"

specs:

docs: ''
