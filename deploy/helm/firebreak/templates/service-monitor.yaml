{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "firebreak.metadata" (list . "admin" "") | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  # Gives job="firebreak", whatever the release is called.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "firebreak.selector" (list . "admin") | nindent 6 }}
  endpoints:
    - { port: admin, path: /metrics, interval: {{ .Values.serviceMonitor.interval }} }
{{- end }}
