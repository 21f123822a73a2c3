{{/* Short enough for a StatefulSet's revision label. */}}
{{- define "twin.name" -}}
{{ .Release.Name | trunc 43 | trimSuffix "-" }}
{{- end }}

{{- define "twin.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "twin.labels" -}}
{{ include "twin.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "twin.metadata" -}}
name: {{ include "twin.name" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "twin.labels" . | nindent 2 }}
{{- end }}

{{- define "twin.tokenSecret" -}}
{{ .Values.auth.existingSecret | default (include "twin.name" .) }}
{{- end }}

{{- define "twin.config" -}}
{{ toYaml (merge (empty .Values.auth.callers | ternary dict (dict "callers" .Values.auth.callers)) .Values.config) }}
{{- end }}

{{/* Not empty when this release reads the cluster that it runs in. */}}
{{- define "twin.watches" -}}
{{ if or (not .Values.kafka.brokers) .Values.ingester.enabled }}true{{ end }}
{{- end }}

{{/* A pod template. Takes root, component, args, resources, watches, and data: "claim", "scratch" or none. */}}
{{- define "twin.pod" -}}
{{- $values := .root.Values -}}
{{- $proxySecret := and (eq .component "server") ($values.auth.proxy).existingSecret -}}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $values.tls.existingSecret) -}}
metadata:
  labels:
    {{- include "twin.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
    {{- with $values.podLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  annotations:
    # Settings are read at start, so a change must restart the pod.
    checksum/config: {{ include "twin.config" .root | sha256sum | quote }}
    {{- with $values.podAnnotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  serviceAccountName: {{ include "twin.name" .root | quote }}
  automountServiceAccountToken: {{ .watches }}
  # A Service named "twin" would otherwise set TWIN_PORT to a URL.
  enableServiceLinks: false
  securityContext: {{ toJson $values.podSecurityContext }}
  imagePullSecrets: {{ toJson $values.image.pullSecrets }}
  priorityClassName: {{ $values.priorityClassName | quote }}
  nodeSelector: {{ toJson $values.nodeSelector }}
  tolerations: {{ toJson $values.tolerations }}
  affinity: {{ toJson $values.affinity }}
  containers:
    - name: twin
      image: {{ printf "%s:%s" $values.image.repository (toString ($values.image.tag | default .root.Chart.AppVersion)) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args:
        {{- toYaml .args | nindent 8 }}
        - --config=/etc/twin/config/twin.yaml
        - --host=0.0.0.0
        - --port=4000
        - --token-file=/etc/twin/auth/token
        {{- if ($values.audit).existingSecret }}
        - --audit-token-file=/etc/twin/audit/token
        {{- end }}
        {{- if .data }}
        - --data=/data/twin
        {{- end }}
        {{- if and .watches $values.namespaces }}
        - {{ printf "--namespace=%s" (join "," $values.namespaces) | quote }}
        {{- end }}
        {{- with $values.kafka.brokers }}
        - {{ printf "--kafka=%s" (join "," .) | quote }}
        {{- end }}
        {{- if $values.tls.existingSecret }}
        - --tls-cert=/etc/twin/tls/tls.crt
        - --tls-key=/etc/twin/tls/tls.key
        {{- end }}
      env: {{ toJson $values.env }}
      ports:
        - { name: http, containerPort: 4000 }
      startupProbe:
        httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
        periodSeconds: 2
        timeoutSeconds: 5
        failureThreshold: 300
      livenessProbe:
        httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: { path: /readyz, port: http, scheme: {{ $scheme }} }
        periodSeconds: 5
        timeoutSeconds: 5
      resources: {{ toJson .resources }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: tmp, mountPath: /tmp }
        - { name: config, mountPath: /etc/twin/config, readOnly: true }
        - { name: auth, mountPath: /etc/twin/auth, readOnly: true }
        {{- if ($values.audit).existingSecret }}
        - { name: audit, mountPath: /etc/twin/audit, readOnly: true }
        {{- end }}
        {{- if $proxySecret }}
        - { name: proxy, mountPath: /etc/twin/proxy, readOnly: true }
        {{- end }}
        {{- if .data }}
        - { name: data, mountPath: /data }
        {{- end }}
        {{- if $values.tls.existingSecret }}
        - { name: tls, mountPath: /etc/twin/tls, readOnly: true }
        {{- end }}
        {{- range $index, $name := $values.secrets }}
        - { name: secret-{{ $index }}, mountPath: "/etc/twin/secrets/{{ $name }}", readOnly: true }
        {{- end }}
  volumes:
    - { name: tmp, emptyDir: {} }
    - { name: config, configMap: { name: {{ include "twin.name" .root | quote }} } }
    - { name: auth, secret: { secretName: {{ include "twin.tokenSecret" .root | quote }} } }
    {{- if eq (.data | default "") "scratch" }}
    - { name: data, emptyDir: {} }
    {{- end }}
    {{- with ($values.audit).existingSecret }}
    - { name: audit, secret: { secretName: {{ quote . }} } }
    {{- end }}
    {{- with $proxySecret }}
    - { name: proxy, secret: { secretName: {{ quote . }} } }
    {{- end }}
    {{- with $values.tls.existingSecret }}
    - { name: tls, secret: { secretName: {{ quote . }} } }
    {{- end }}
    {{- range $index, $name := $values.secrets }}
    - { name: secret-{{ $index }}, secret: { secretName: {{ quote $name }} } }
    {{- end }}
{{- end }}
