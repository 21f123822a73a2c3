{{/* These live outside the release's namespace, so their name includes it. */}}
{{- define "twin.roleName" -}}
{{ printf "%s:%s:%s" .Chart.Name .Release.Namespace .Release.Name }}
{{- end }}

{{/* Binds the release's own role or, with builtIn, that cluster role. Takes root, and a namespace unless it is cluster-wide. */}}
{{- define "twin.binding" -}}
{{- $name := include "twin.roleName" .root -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ list $name .builtIn | compact | join ":" | quote }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "twin.labels" .root | nindent 4 }}
{{- if .builtIn }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote .builtIn }} }
{{- else }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }} }
{{- end }}
subjects:
  - kind: ServiceAccount
    name: {{ include "twin.name" .root | quote }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{/* A role and its binding. Takes root, rules, and a namespace unless it is cluster-wide. */}}
{{- define "twin.role" -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ ternary "ClusterRole" "Role" (empty .namespace) }}
metadata:
  name: {{ include "twin.roleName" .root | quote }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "twin.labels" .root | nindent 4 }}
rules:
  {{- toYaml .rules | nindent 2 }}
{{ include "twin.binding" . }}
{{- end }}

{{/* What a twin of the whole cluster records, and `view` lacks. */}}
{{- define "twin.clusterRules" -}}
- apiGroups: [""]
  resources: [nodes, persistentvolumes, podtemplates]
  verbs: [list, watch]
- apiGroups:
    - admissionregistration.k8s.io
    - apiextensions.k8s.io
    - apiregistration.k8s.io
    - flowcontrol.apiserver.k8s.io
    - node.k8s.io
    - resource.k8s.io
    - scheduling.k8s.io
    - storage.k8s.io
  resources: ["*"]
  verbs: [list, watch]
- apiGroups: [certificates.k8s.io]
  resources: [certificatesigningrequests, clustertrustbundles]
  verbs: [list, watch]
- apiGroups: [networking.k8s.io]
  resources: [ingressclasses, servicecidrs]
  verbs: [list, watch]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterrolebindings, clusterroles]
  verbs: [list, watch]
- apiGroups: [metrics.k8s.io]
  resources: [nodes, pods]
  verbs: [list]
{{- end }}
