apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "firebreak.metadata" (list . "gateway" "") | nindent 2 }}
data:
  policy.yaml: {{ toJson .Values.policy }}
  {{- with .Values.config }}
  firebreak.yaml: {{ toJson . }}
  {{- end }}
  {{- range $file, $text := .Values.files }}
  {{ quote $file }}: {{ toJson $text }}
  {{- end }}
