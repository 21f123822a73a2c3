{{- $server := .Values.server }}
{{- $isEmbedded := empty .Values.kafka.brokers }}
{{- if and $isEmbedded (or (not $server.enabled) (gt (int $server.replicas) 1)) }}
{{- fail "Without kafka.brokers there is exactly one server, which also watches the cluster." }}
{{- end }}
{{- if and (.Values.audit).existingSecret (not $isEmbedded) }}
{{- fail "audit.existingSecret needs a server that watches the cluster itself, so it does not go with kafka.brokers." }}
{{- end }}
{{- $auth := .Values.auth }}
{{- if and $auth.kubernetes (not $isEmbedded) }}
{{- fail "auth.kubernetes needs a server that watches the cluster itself. With kafka.brokers, use auth.callers." }}
{{- end }}
{{- if $server.enabled }}
{{- $args := list "serve" }}
{{- if and $isEmbedded .Values.clusterName }}
{{- $args = append $args (printf "--cluster=%s" .Values.clusterName) }}
{{- end }}
{{- if $auth.kubernetes }}
{{- $args = concat $args (list "--kube-auth" (printf "--kube-auth-grace=%v" ($auth.grace | default "1h"))) }}
{{- end }}
{{- if ($auth.proxy).existingSecret }}
{{- $args = append $args "--proxy-secret-file=/etc/twin/proxy/secret" }}
{{- with $auth.proxy.userHeader }}{{ $args = append $args (print "--proxy-user-header=" .) }}{{ end }}
{{- with $auth.proxy.groupsHeader }}{{ $args = append $args (print "--proxy-groups-header=" .) }}{{ end }}
{{- end }}
{{- if $auth.accessLog }}
{{- $args = append $args "--access-log=-" }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "twin.metadata" . | nindent 2 }}
spec:
  serviceName: {{ include "twin.name" . | quote }}
  replicas: {{ $server.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "twin.selector" . | nindent 6 }}
      app.kubernetes.io/component: server
  template:
    {{- $data := ternary "claim" "scratch" $server.persistence.enabled }}
    {{- include "twin.pod" (dict "root" . "component" "server" "args" $args "resources" $server.resources "watches" $isEmbedded "data" $data) | nindent 4 }}
  {{- if $server.persistence.enabled }}
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: {{ $server.persistence.size | quote }} } }
        {{- with $server.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "twin.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  # A lone twin is not ready while it cannot reach the API server, which is when its history is wanted most.
  publishNotReadyAddresses: {{ le (int $server.replicas) 1 }}
  selector:
    {{- include "twin.selector" . | nindent 4 }}
    app.kubernetes.io/component: server
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
{{- end }}
