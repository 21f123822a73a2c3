# One object or more of each kind that no controller makes, with values in the columns that kubectl prints.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, labels: {app: web}}, data: {a: b, c: d}, binaryData: {e: AAEC}}
  - {apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {a: b}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}, secrets: [{name: keys}]}
  - {apiVersion: v1, kind: LimitRange, metadata: {name: sizes}, spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Ti}}]}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: share}, spec: {hard: {pods: '99', services: '20', limits.ephemeral-storage: 9Gi}}}
  - apiVersion: v1
    kind: PodTemplate
    metadata: {name: mould}
    template: &pod
      metadata: {labels: {app: mould, tier: x}}
      spec: {containers: [{name: a, image: 'a:1'}, {name: b, image: 'b:2'}]}
  - {apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {replicas: 1, template: *pod}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: gated}
    spec:
      schedulingGates: [{name: example.com/wait}]
      readinessGates: [{conditionType: example.com/ok}]
      initContainers: [{name: first, image: 'a:1'}, {name: side, image: 'a:1', restartPolicy: Always}]
      containers: [{name: a, image: 'a:1'}]
  - {apiVersion: v1, kind: Service, metadata: {name: front}, spec: {type: LoadBalancer, selector: {app: web}, ports: [{name: a, port: 80}, {name: b, port: 53, protocol: UDP}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None, selector: {app: db}}}
  - {apiVersion: v1, kind: Service, metadata: {name: away}, spec: {type: ExternalName, externalName: db.example.com}}
  - {apiVersion: v1, kind: Endpoints, metadata: {name: many}, subsets: [{addresses: [{ip: 192.0.2.1}, {ip: 192.0.2.2}], ports: [{name: a, port: 1}, {name: b, port: 2}]}]}
  - {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {capacity: {storage: 2Gi}, accessModes: [ReadWriteMany, ReadWriteOnce], storageClassName: slow, hostPath: {path: /data}}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: bound}, spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: waiting}, spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: batch}
    spec: &job
      parallelism: 2
      suspend: true
      template: {spec: {restartPolicy: Never, containers: [{name: a, image: 'a:1'}]}}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: 0 3 * * *, suspend: true, timeZone: Etc/UTC, jobTemplate: {spec: *job}}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: web}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      maxReplicas: 9
      metrics:
        - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
        - {type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: '30'}}}
        - {type: Pods, pods: {metric: {name: load}, target: {type: AverageValue, averageValue: 1k}}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 50%, selector: {matchLabels: {app: web}}}}
  - {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge}, spec: {controller: example.com/edge, parameters: {apiGroup: example.com, kind: Widget, name: blue}}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {ingressClassName: edge, tls: [{hosts: [a.example.com]}], rules: [{host: a.example.com}, {host: b.example.com}], defaultBackend: {service: {name: front, port: {number: 80}}}}}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: fence}, spec: {podSelector: {matchLabels: {tier: x}, matchExpressions: [{key: app, operator: In, values: [web, db]}]}}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: readers}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}, subjects: [{kind: User, name: a}, {kind: User, name: b}, {kind: ServiceAccount, name: robot, namespace: shop}]}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}, provisioner: example.com, volumeBindingMode: WaitForFirstConsumer}
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: example.com}, spec: {tokenRequests: [{audience: vault}]}}
  - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: example.com, nodeID: one}]}}
  - {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: room}, storageClassName: fast, capacity: 5Gi}
  - {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: disk}, spec: {attacher: example.com, nodeName: node-1, source: {persistentVolumeName: disk}}}
  - {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: gold}, driverName: example.com, parameters: {iops: '9'}}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandboxed}, handler: runsc}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: idle}, webhooks: &hooks [{name: idle.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: shop, name: front}}}]}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: idle}, webhooks: *hooks}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: lenient}, spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, matchConstraints: {resourceRules: [{apiGroups: [example.org], apiVersions: [v1], operations: [DELETE], resources: [none]}]}, validations: [{expression: 'true'}]}}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: lenient}, spec: {policyName: lenient, validationActions: [Warn], paramRef: {name: settings, parameterNotFoundAction: Allow}}}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: gpu}, spec: &claim {devices: {requests: [{name: one, exactly: {deviceClassName: gpu}}]}}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {spec: *claim}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: gpus}, spec: {driver: example.com, nodeName: node-1, pool: {name: a, generation: 1, resourceSliceCount: 1}}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Widget, plural: widgets, shortNames: [wd], categories: [all]}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
          additionalPrinterColumns:
            - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
            - {name: Size, type: integer, jsonPath: .spec.size}
            - {name: Tags, type: string, jsonPath: .spec.tags}
            - {name: Team, type: string, jsonPath: '.metadata.labels.example\.com/team', priority: 1}
            - {name: Absent, type: boolean, jsonPath: .spec.absent}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
