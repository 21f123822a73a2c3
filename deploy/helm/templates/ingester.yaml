{{- if and .Values.kafka.brokers .Values.ingester.enabled }}
{{- $cluster := required "With kafka.brokers, set clusterName to a name that is unique in the fleet." .Values.clusterName }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "twin.name" . }}-ingester
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "twin.labels" . | nindent 4 }}
spec:
  replicas: 1
  # An old pod that is fenced and restarted would fence the new one in turn.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "twin.selector" . | nindent 6 }}
      app.kubernetes.io/component: ingester
  template:
    {{- $args := list "ingest" (printf "--cluster=%s" $cluster) }}
    {{- include "twin.pod" (dict "root" . "component" "ingester" "args" $args "resources" .Values.ingester.resources "watches" true) | nindent 4 }}
{{- end }}
