{{- if .Values.networkPolicy.enabled }}
{{- $gateway := include "firebreak.selector" (list . "gateway") }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "firebreak.metadata" (list . "gateway" "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- $gateway | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- /* A rule whose `from` is empty admits everyone, so a port without peers gets no rule. */}}
    {{- with .Values.networkPolicy.traffic }}
    - from: {{ toJson . }}
      ports: [{ port: 8787 }]
    {{- end }}
    {{- with .Values.networkPolicy.admin }}
    - from: {{ toJson . }}
      ports: [{ port: 9464 }]
    {{- end }}
{{- if include "firebreak.bundlesRedis" . }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "firebreak.metadata" (list . "redis" "-redis") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "firebreak.selector" (list . "redis") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              {{- $gateway | nindent 14 }}
      ports: [{ port: 6379 }]
{{- end }}
{{- end }}
