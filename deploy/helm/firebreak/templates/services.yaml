{{- $selector := include "firebreak.selector" (list . "gateway") }}
apiVersion: v1
kind: Service
metadata:
  {{- include "firebreak.metadata" (list . "gateway" "") | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- $selector | nindent 4 }}
  ports:
    - { name: traffic, port: {{ .Values.service.port }}, targetPort: traffic }
---
# Apart, so that exposing the traffic port never exposes this one.
apiVersion: v1
kind: Service
metadata:
  {{- include "firebreak.metadata" (list . "admin" "-admin") | nindent 2 }}
spec:
  type: ClusterIP
  selector:
    {{- $selector | nindent 4 }}
  ports:
    - { name: admin, port: 9464, targetPort: admin }
