{{- if not .Values.existingSecret }}
{{- $installed := lookup "v1" "Secret" .Release.Namespace (include "firebreak.name" .) | dig "data" dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "firebreak.metadata" (list . "gateway" "") | nindent 2 }}
data:
  {{- range list "store-secret" "admin-token" "redis-password" "webhook-secret" }}
  {{ . }}: {{ get $installed . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
{{- if .Values.redis.url }}
{{- if .Values.redis.urlSecret }}
{{- fail "redis.url and redis.urlSecret are both set. Leave one empty." }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "firebreak.metadata" (list . "gateway" "-redis-url") | nindent 2 }}
data:
  redis-url: {{ b64enc .Values.redis.url | quote }}
{{- end }}
