{{- if and .Values.upstream .Values.config }}
{{- fail "upstream and config are both set. Name the upstream in config, and leave upstream empty." }}
{{- end }}
{{- $name := include "firebreak.name" . }}
{{- $secret := include "firebreak.secretName" . }}
{{- $selector := include "firebreak.selector" (list . "gateway") }}
{{- $repository := required "image.repository is not set. Build deploy/Dockerfile, push it, and name it here." .Values.image.repository }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "firebreak.metadata" (list . "gateway" "") | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "firebreak.labels" (list . "gateway") | nindent 8 }}
      annotations:
        {{- /* What is read only at start. Policies are left out, since they reload. */}}
        checksum/settings: {{ list .Values.config .Values.redis.url | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "firebreak.confinedPod" 1000 | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.drain.delay .Values.drain.timeout 10 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- $selector | nindent 14 }}
      containers:
        - name: gateway
          image: "{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          {{- include "firebreak.confinedContainer" . | nindent 10 }}
          args:
            - serve
            - --policy=/etc/firebreak/policy.yaml
            - --workers={{ .Values.workers }}
            {{- if include "firebreak.bundlesRedis" . }}
            - --max-history-mb={{ .Values.redis.maxHistoryMb }}
            {{- end }}
            - --drain-delay={{ .Values.drain.delay }}
            - --shutdown-timeout={{ .Values.drain.timeout }}
            {{- if .Values.config }}
            - --config=/etc/firebreak/firebreak.yaml
            {{- end }}
            {{- with .Values.upstream }}
            - {{ print "--upstream=" . | quote }}
            {{- end }}
            {{- with .Values.approvalWebhook }}
            - {{ print "--approval-webhook=" . | quote }}
            {{- end }}
          env:
            {{- include "firebreak.secretVariable" (list "FIREBREAK_SECRET" $secret "store-secret") | nindent 12 }}
            {{- include "firebreak.secretVariable" (list "FIREBREAK_ADMIN_TOKEN" $secret "admin-token") | nindent 12 }}
            {{- if .Values.approvalWebhook }}
            {{- include "firebreak.secretVariable" (list "FIREBREAK_WEBHOOK_SECRET" $secret "webhook-secret") | nindent 12 }}
            {{- end }}
            {{- if include "firebreak.bundlesRedis" . }}
            {{- include "firebreak.secretVariable" (list "REDIS_PASSWORD" $secret "redis-password") | nindent 12 }}
            - name: FIREBREAK_REDIS
              value: "redis://:$(REDIS_PASSWORD)@{{ $name }}-redis:6379"
            {{- else }}
            {{- $holder := .Values.redis.urlSecret | default (print $name "-redis-url") }}
            {{- include "firebreak.secretVariable" (list "FIREBREAK_REDIS" $holder "redis-url") | nindent 12 }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          envFrom: {{ toJson .Values.envFrom }}
          ports:
            - { name: traffic, containerPort: 8787 }
            - { name: admin, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            # The whole folder: a subPath mount is never updated.
            - { name: settings, mountPath: /etc/firebreak, readOnly: true }
      volumes:
        - name: settings
          configMap: { name: {{ $name }} }
