apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "twin.metadata" . | nindent 2 }}
data:
  twin.yaml: {{ include "twin.config" . | quote }}
{{- if not .Values.auth.existingSecret }}
{{- $installed := lookup "v1" "Secret" .Release.Namespace (include "twin.name" .) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "twin.metadata" . | nindent 2 }}
data:
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) $installed | quote }}
{{- end }}
