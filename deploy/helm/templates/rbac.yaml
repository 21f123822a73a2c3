apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "twin.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
{{- if include "twin.watches" . }}
{{- $read := list "list" "watch" }}
{{- $rbac := dict "apiGroups" (list "rbac.authorization.k8s.io") "resources" (list "rolebindings" "roles") "verbs" $read }}
{{- $extras := prepend .Values.rbac.extraRules $rbac }}
{{- /* `view` grows with each operator that adds its kinds to it, and has no Secrets. */}}
{{- range $namespace := .Values.namespaces }}
{{ include "twin.binding" (dict "root" $ "namespace" $namespace "builtIn" "view") }}
{{ include "twin.role" (dict "root" $ "namespace" $namespace "rules" $extras) }}
{{- else }}
{{- $rules := concat (include "twin.clusterRules" . | fromYamlArray) $extras }}
{{- $leases := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "verbs" $read }}
{{ include "twin.binding" (dict "root" . "builtIn" "view") }}
{{ include "twin.role" (dict "root" . "rules" $rules) }}
{{ include "twin.role" (dict "root" . "namespace" "kube-node-lease" "rules" (list $leases)) }}
{{- end }}
{{- end }}
{{- if .Values.auth.kubernetes }}
{{- /* It allows token and access reviews, which change nothing. */}}
{{ include "twin.binding" (dict "root" . "builtIn" "system:auth-delegator") }}
{{- end }}
