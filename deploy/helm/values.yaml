image:
  # No image is published: build the Dockerfile, and push it where the cluster can pull.
  repository: cluster-twin
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The cluster's name in answers and alerts. Default: in-cluster. With Kafka it is required, and unique in the fleet.
clusterName: ""

# Watch only these namespaces. The chart then makes nothing cluster-wide, and the twin knows no nodes.
namespaces: []

rbac:
  # Added to the twin's role, for custom resources that the `view` role lacks. `list` and `watch` are enough.
  extraRules: []

# The twin's configuration file (docs/configuration.md). It lands in a ConfigMap: name secrets by file, from `secrets`.
config: {}

# Secrets of this namespace, each mounted at /etc/twin/secrets/NAME.
secrets: []

# More environment variables, as in a container's `env`.
env: []

auth:
  # A Secret with the API's bearer token under the key `token`. Default: one is made at install, and kept at upgrades.
  existingSecret: ""
  # Take the cluster's own tokens too: each caller reads the namespaces where it may list pods. Not with Kafka.
  # It binds the twin to system:auth-delegator, which is cluster-wide. See docs/access.md for this and the rest.
  kubernetes: false
  # How long recent callers go on while the API server is away.
  grace: 1h
  # Named tokens and a sign-in proxy's users, as [{ name, sha256, users, groups, clusters, namespaces }].
  callers: []
  proxy:
    # A Secret with the sign-in proxy's secret under the key `secret`.
    existingSecret: ""
    userHeader: X-Forwarded-User
    groupsHeader: X-Forwarded-Groups
  # Write who asked what to the server's stdout.
  accessLog: false

dashboard:
  # A ConfigMap with a Grafana dashboard, and the labels by which Grafana's sidecar finds it.
  enabled: false
  labels: { grafana_dashboard: "1" }

audit:
  # A Secret with the audit webhook's bearer token under the key `token`: see docs/audit.md. Not with Kafka.
  existingSecret: ""

tls:
  # A Secret of type kubernetes.io/tls, to serve HTTPS.
  existingSecret: ""

kafka:
  # As host:port. With any, an ingester writes this cluster to Kafka, and the servers follow Kafka.
  # TLS and SASL are set in `config`, with the kafka… keys.
  brokers: []

server:
  # With Kafka, false leaves only the ingester.
  enabled: true
  # More than one needs Kafka.
  replicas: 1
  resources:
    requests: { cpu: 250m, memory: 512Mi }
  persistence:
    # Without it, the history is lost with the pod.
    enabled: true
    # A quarter more than the twin's retentionSize, which is 10GB for each cluster by default.
    size: 12Gi
    storageClass: ""

ingester:
  # With Kafka, false leaves only the servers, with no rights in this cluster.
  enabled: true
  resources:
    requests: { cpu: 100m, memory: 256Mi }

service:
  type: ClusterIP
  port: 4000

serviceAccount:
  annotations: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
