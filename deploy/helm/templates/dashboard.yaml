{{- if (.Values.dashboard).enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ print (include "twin.name" .) "-dashboard" | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "twin.labels" . | nindent 4 }}
    {{- range $name, $value := .Values.dashboard.labels }}
    {{ $name }}: {{ quote $value }}
    {{- end }}
data:
  cluster-twin.json: {{ .Files.Get "dashboards/cluster-twin.json" | quote }}
{{- end }}
