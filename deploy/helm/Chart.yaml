apiVersion: v2
name: cluster-twin
description: An event-sourced digital twin of Kubernetes clusters. It only reads the cluster.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.23.0-0"
