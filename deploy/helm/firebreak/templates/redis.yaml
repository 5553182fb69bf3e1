{{- if include "firebreak.bundlesRedis" . }}
{{- $selector := include "firebreak.selector" (list . "redis") }}
{{- $redis := .Values.redis }}
apiVersion: v1
kind: Service
metadata:
  {{- include "firebreak.metadata" (list . "redis" "-redis") | nindent 2 }}
spec:
  selector:
    {{- $selector | nindent 4 }}
  ports:
    - { name: redis, port: 6379, targetPort: redis }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "firebreak.metadata" (list . "redis" "-redis") | nindent 2 }}
spec:
  serviceName: {{ include "firebreak.name" . }}-redis
  replicas: 1
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      {{- /* No version label, or every upgrade would restart Redis. */}}
      labels:
        {{- $selector | nindent 8 }}
    spec:
      {{- include "firebreak.confinedPod" 999 | nindent 6 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      containers:
        - name: redis
          image: {{ quote $redis.image }}
          {{- include "firebreak.confinedContainer" . | nindent 10 }}
          command: [redis-server]
          args: [--dir, /data, --appendonly, "yes", --maxmemory, {{ $redis.maxMemory }}, --requirepass, "$(REDISCLI_AUTH)"]
          env:
            {{- include "firebreak.secretVariable" (list "REDISCLI_AUTH" (include "firebreak.secretName" .) "redis-password") | nindent 12 }}
          ports:
            - { name: redis, containerPort: 6379 }
          readinessProbe:
            exec: { command: [sh, -c, "redis-cli ping | grep -q PONG"] }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            tcpSocket: { port: redis }
          resources: {{ toJson $redis.resources }}
          volumeMounts:
            - { name: data, mountPath: /data }
  {{- if not $redis.persistence.enabled }}
      volumes:
        - { name: data, emptyDir: {} }
  {{- else }}
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $redis.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ quote $redis.persistence.size }} }
  {{- end }}
{{- end }}
