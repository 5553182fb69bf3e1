{{/* Short enough for a suffix, and for the label that a StatefulSet derives from its name. */}}
{{- define "firebreak.name" -}}
{{- contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 45 | trimSuffix "-" -}}
{{- end -}}

{{/* Both take (list $ COMPONENT). */}}
{{- define "firebreak.selector" -}}
app.kubernetes.io/name: {{ (first .).Chart.Name }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "firebreak.labels" -}}
{{ include "firebreak.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{/* Takes (list $ COMPONENT SUFFIX). */}}
{{- define "firebreak.metadata" -}}
name: {{ include "firebreak.name" (first .) }}{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "firebreak.labels" (initial .) | nindent 2 }}
{{- end -}}

{{- define "firebreak.secretName" -}}
{{- .Values.existingSecret | default (include "firebreak.name" .) -}}
{{- end -}}

{{/* Takes (list VARIABLE SECRET KEY). */}}
{{- define "firebreak.secretVariable" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: { name: {{ index . 1 | quote }}, key: {{ index . 2 }} }
{{- end -}}

{{- define "firebreak.bundlesRedis" -}}
{{- if not (or .Values.redis.url .Values.redis.urlSecret) }}true{{ end -}}
{{- end -}}

{{/* Takes the user's id. */}}
{{- define "firebreak.confinedPod" -}}
# A Service named firebreak would otherwise set FIREBREAK_PORT=tcp://…
enableServiceLinks: false
automountServiceAccountToken: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  seccompProfile: { type: RuntimeDefault }
{{- end -}}

{{- define "firebreak.confinedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}
