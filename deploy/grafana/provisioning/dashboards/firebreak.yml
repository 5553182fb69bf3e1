apiVersion: 1
providers:
  - name: Firebreak
    folder: Firebreak
    type: file
    options:
      path: /var/lib/grafana/dashboards
