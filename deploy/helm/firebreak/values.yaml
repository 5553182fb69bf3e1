image:
  # Required. No image is published: build deploy/Dockerfile and push it to your own registry.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Ignored under autoscaling.
replicas: 2
# Processes in each pod. Each loads the models, so raise `resources` with it.
workers: 1

# The provider's base URL. Default: OpenAI's, and Anthropic's for /v1/messages.
upstream: ""
# In place of `upstream`, the text of a configuration file with upstreams and apps. A change restarts the pods.
config: ""

# The text of the policy: --set-file policy=policy.yaml. A change is loaded without a restart.
policy: |
  version: 1
  extends: balanced
  mode: monitor
# Files that the policy or the configuration names, as name: text. They lie in the same folder.
files: {}

# A Secret of yours with the keys store-secret, admin-token, redis-password (for the bundled Redis) and webhook-secret
# (for approvalWebhook). Without it the chart makes one, and keeps it over upgrades. redis-password goes into a URL, so
# use letters and digits. Restart the pods after a change.
existingSecret: ""

# The URL that hears of each call that waits for approval.
approvalWebhook: ""

# Any other flag of `serve`, as its variable: { name: FIREBREAK_LOG_LEVEL, value: warn }.
env: []
# For the variables that `config` names: { secretRef: { name: provider-keys } }.
envFrom: []

drain:
  # Seconds for which a stopping pod is unready but still serves, while the Service lets go of it.
  delay: 5
  # Seconds that requests may then go on. Set it above your longest reply.
  timeout: 120

redis:
  # With either of these, no Redis is installed. `urlSecret` names a Secret of yours with the key redis-url.
  url: ""
  urlSecret: ""
  image: redis:7.4-alpine
  maxMemory: 256mb
  # The part of it for Responses history. Raise the two together.
  maxHistoryMb: 128
  persistence:
    enabled: true
    size: 2Gi
    storageClass: ""
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 640Mi }

service:
  type: ClusterIP
  port: 8787
  annotations: {}

resources:
  requests: { cpu: "1", memory: 512Mi }
  limits: { memory: 1536Mi }

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  cpuPercent: 70

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Each list holds NetworkPolicy peers. An empty list admits nobody. The cluster's network plugin must enforce them.
networkPolicy:
  enabled: true
  traffic:
    - podSelector: {}
  # Keep agents out of this list. `kubectl port-forward` needs no entry.
  admin:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }
      podSelector:
        matchLabels: { app.kubernetes.io/name: prometheus }

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
