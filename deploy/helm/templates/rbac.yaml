apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "twin.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
{{- if include "twin.watches" . }}
{{- /* These live outside the release's namespace, so their name includes it. */}}
{{- $name := printf "%s:%s:%s" .Chart.Name .Release.Namespace .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name | quote }}
  labels:
    {{- include "twin.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources:
      - events
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - replicationcontrollers
      - services
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [metrics.k8s.io]
    resources: [nodes, pods]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name | quote }}
  namespace: kube-node-lease
  labels:
    {{- include "twin.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
{{- range $kind := list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name | quote }}
  {{- if eq $kind "Role" }}
  namespace: kube-node-lease
  {{- end }}
  labels:
    {{- include "twin.labels" $ | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name | quote }} }
subjects:
  - { kind: ServiceAccount, name: {{ include "twin.name" $ | quote }}, namespace: {{ $.Release.Namespace | quote }} }
{{- end }}
{{- end }}
