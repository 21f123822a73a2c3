# An audit policy from whose log `twin import` can rebuild a cluster's history.
# Give it to every API server with --audit-policy-file and --audit-log-path, or put its rules before your own.
# It logs no Secret and no ConfigMap, but pods' literal env values are in the log until the import redacts them.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
# The log names the user, which says more than a field manager does.
omitManagedFields: true
rules:
  - level: RequestResponse
    verbs: [create, update, patch, delete, deletecollection]
    resources:
      - group: ""
        resources:
          - bindings
          - events
          - namespaces
          - namespaces/finalize
          - namespaces/status
          - nodes
          - nodes/status
          - persistentvolumeclaims
          - persistentvolumeclaims/status
          - persistentvolumes
          - persistentvolumes/status
          - pods
          - pods/binding
          - pods/ephemeralcontainers
          - pods/eviction
          - pods/resize
          - pods/status
          - replicationcontrollers
          - replicationcontrollers/scale
          - replicationcontrollers/status
          - services
      - group: apps
      - group: autoscaling
      - group: batch
      - group: events.k8s.io
      - group: policy
      - group: scheduling.k8s.io
  # Heartbeats: one line for each node every 10 s. Without them a lost node shows only once Kubernetes marks it.
  - level: RequestResponse
    verbs: [create, update, patch, delete]
    namespaces: [kube-node-lease]
    resources:
      - group: coordination.k8s.io
        resources: [leases]
  - level: None
