// The faults of recording.jsonl.gz, as a module for the lab's everyday.mjs. Their truths are model-labelled.
// The run also records NetworkPolicies, ingress and runtime classes, autoscalers and mutating webhooks, and its stand-in
// application fails on a missing ConfigMap key.
import { sleep } from './kube.mjs';
import { podTemplate } from './lab.mjs';

const ADMISSION = 'admissionregistration.k8s.io/v1';
const HEALTHY = { verdict: 'HEALTHY', causes: [], says: [], alerts: false };
const POD_CREATION = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] };
const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
const workload = (kind, name, template, spec) => object('apps/v1', kind, name, { spec: { selector: { matchLabels: { app: name } }, template, ...spec } });
const only = (namespace) => ({ matchLabels: { 'kubernetes.io/metadata.name': namespace } });
const onPool = (namespace) => ({ nodeSelector: { pool: namespace }, tolerations: [{ key: 'dedicated', operator: 'Exists' }] });

export const FAULTS = {
  async 'secret-key-misspelt-then-scale'({ app, patchContainer, kubectl }) {
    await patchContainer({ env: [{ name: 'API_KEY', valueFrom: { secretKeyRef: { name: `${app}-keys`, key: 'api_key' } } }] }, 'argocd-controller');
    await sleep(25_000);
    await kubectl('scale', `deploy/${app}`, '--replicas=4');
    return { causes: [`Deployment/${app}`], actor: 'argocd-controller', says: ['api_key'] };
  },

  async 'account-deleted-then-release'({ app, kubectl, later }) {
    await kubectl('delete', `serviceaccount/${app}`);
    await later(() => kubectl('set', 'image', `deploy/${app}`, `${app}=registry.example/${app}:2`));
    return { causes: [`ServiceAccount/${app}`], actor: null, says: ['account'] };
  },

  async 'config-key-dropped-then-release'({ app, apply, patch, patchContainer, rolledOut, kubectl, later }) {
    await apply(object('v1', 'ConfigMap', 'endpoints', { data: { 'ledger-url': 'http://hunter2', 'mail-url': 'http://hunter2' } }), 'helm');
    await patchContainer({ env: [{ name: 'LEDGER', valueFrom: { configMapKeyRef: { name: 'endpoints', key: 'ledger-url' } } }] }, 'helm');
    await rolledOut();
    await sleep(15_000);
    await patch('cm/endpoints', { data: { 'ledger-url': null, ledger_url: 'http://hunter2' } }, 'kustomize-controller', 'merge');
    await sleep(10_000);
    await patch(`cm/${app}-config`, { data: { POOL_SIZE: '25' } }, 'kubectl-edit');
    await later(() => kubectl('set', 'image', `deploy/${app}`, `${app}=registry.example/${app}:2`));
    return { causes: ['ConfigMap/endpoints'], actor: 'kustomize-controller', says: ['ledger-url'] };
  },

  async 'runtime-class-repointed'({ namespace, apply, patch, patchPod, rolledOut, later, restart }) {
    const name = `sandbox-${namespace}`;
    await apply(object('node.k8s.io/v1', 'RuntimeClass', name, { handler: 'runsc' }), 'helm');
    await patchPod({ runtimeClassName: name }, 'helm');
    await rolledOut();
    await sleep(15_000);
    await patch(`runtimeclass/${name}`, { scheduling: { nodeSelector: { 'sandbox.example.com/runtime': 'gvisor' } } }, 'terraform', 'merge');
    await later(restart);
    return { causes: [`RuntimeClass/${name}`], actor: 'terraform', says: ['sandbox.example.com/runtime'] };
  },

  async 'limit-range-default-below-request'({ apply, kubectl, later, app }) {
    await apply(object('v1', 'LimitRange', 'defaults', { spec: { limits: [{ type: 'Container', default: { cpu: '50m' } }] } }), 'terraform');
    await later(() => kubectl('scale', `deploy/${app}`, '--replicas=5'));
    return { causes: ['LimitRange/defaults'], actor: 'terraform', says: ['cpu', '50m'] };
  },

  async 'pod-security-enforced'({ lab, namespace, app, kubectl, patch, later }) {
    await patch(`namespace/${namespace}`, { metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } } }, 'terraform');
    await later(async () => kubectl('delete', 'pod', (await lab.pods(namespace, app))[0].metadata.name));
    return { causes: [`Namespace/${namespace}`], actor: 'terraform', says: ['restricted'] };
  },

  async 'policy-binding-from-audit-to-deny'({ namespace, apply, patch, later, restart, rolledOut }) {
    const validations = [{ expression: "has(object.metadata.labels) && 'cost-owner' in object.metadata.labels", message: 'every pod needs the label cost-owner' }];
    await apply([
      object(ADMISSION, 'ValidatingAdmissionPolicy', 'require-owner', { spec: { matchConstraints: { resourceRules: [POD_CREATION] }, validations } }),
      object(ADMISSION, 'ValidatingAdmissionPolicyBinding', 'owner-pilot', { spec: { policyName: 'require-owner', validationActions: ['Audit'], matchResources: { namespaceSelector: only(namespace) } } }),
    ], 'helm');
    await sleep(5000);
    await restart();
    await rolledOut();
    await sleep(15_000);
    await patch('validatingadmissionpolicybinding/owner-pilot', { spec: { validationActions: ['Deny'] } }, 'kustomize-controller', 'merge');
    await later(restart);
    return { causes: ['ValidatingAdmissionPolicyBinding/owner-pilot'], actor: 'kustomize-controller', says: ['cost-owner'] };
  },

  async 'namespace-opts-into-dead-injector'({ namespace, apply, patch, later, restart, rolledOut }) {
    const webhook = {
      ...{ name: 'inject.mesh.example.com', admissionReviewVersions: ['v1'], sideEffects: 'None', failurePolicy: 'Fail', rules: [POD_CREATION] },
      clientConfig: { service: { namespace, name: 'injector' } },
      namespaceSelector: { matchLabels: { ...only(namespace).matchLabels, 'mesh-injection': 'enabled' } },
    };
    await apply(object(ADMISSION, 'MutatingWebhookConfiguration', 'mesh-injector', { webhooks: [webhook] }), 'helm');
    await restart();
    await rolledOut();
    await sleep(15_000);
    await patch(`namespace/${namespace}`, { metadata: { labels: { 'mesh-injection': 'enabled' } } }, 'kubectl-label');
    await later(restart);
    return { causes: [`Namespace/${namespace}`, 'MutatingWebhookConfiguration/mesh-injector'], says: ['inject.mesh.example.com'] };
  },

  async 'node-tainted-no-execute'({ kubectl, ownNode }) {
    const node = await ownNode();
    await kubectl('taint', 'node', node, 'kernel-upgrade=pending:NoExecute');
    await sleep(15_000);
    await kubectl('label', `node/${node}`, 'rack=r12');
    return { causes: [`Node/${node}`], actor: 'kubectl-taint', says: ['kernel-upgrade'] };
  },

  async 'preempted-by-a-neighbour'({ namespace, apply, patch, ownNode }) {
    const name = `urgent-${namespace}`;
    await apply(object('scheduling.k8s.io/v1', 'PriorityClass', name, { value: 100_000 }), 'helm');
    const template = podTemplate('trainer', { cpu: '2', priorityClassName: name, ...onPool(namespace) });
    await ownNode();
    await apply(workload('Deployment', 'trainer', template, { replicas: 1 }), 'helm');
    await sleep(40_000);
    await patch('deploy/trainer', { spec: { replicas: 4 } }, 'argocd-controller');
    return { causes: ['Deployment/trainer'], actor: 'argocd-controller', says: ['trainer', 'cpu'] };
  },

  async 'quota-eaten-by-a-neighbour'({ apply, patch, later, restart, rolledOut }) {
    await apply(object('v1', 'ResourceQuota', 'compute', { spec: { hard: { 'requests.memory': '3Gi' } } }), 'terraform');
    await sleep(10_000);
    await restart();
    await rolledOut();
    await sleep(15_000);
    await patch('deploy/worker', { spec: { replicas: 12 } }, 'argocd-controller');
    await later(restart);
    return { causes: ['Deployment/worker'], actor: 'argocd-controller', says: ['compute', 'memory'] };
  },

  async 'daemon-set-host-port-clash'({ lab, namespace, apply, patch }) {
    await lab.nodes.add(`${namespace}-pool-1`, { labels: { pool: namespace }, taints: [{ key: 'dedicated', effect: 'NoSchedule' }] });
    const daemon = (name, hostPort) => {
      const template = podTemplate(name, onPool(namespace));
      template.spec.containers[0].ports = [{ containerPort: 8080, hostPort }];
      return workload('DaemonSet', name, template);
    };
    await apply([daemon('exporter', 9100), daemon('log-agent', 2020)], 'helm');
    await lab.settled(namespace, 'log-agent', 1);
    await lab.settled(namespace, 'exporter', 1);
    await sleep(30_000);
    await patch('ds/log-agent', [{ op: 'replace', path: '/spec/template/spec/containers/0/ports/0/hostPort', value: 9100 }], 'argocd-controller', 'json');
    return { subject: 'DaemonSet/log-agent', causes: ['DaemonSet/log-agent'], actor: 'argocd-controller', says: ['9100'] };
  },

  async 'container-port-renamed'({ app, patch, rolledOut, kubectl }) {
    await patch(`deploy/${app}`, [{ op: 'replace', path: '/spec/template/spec/containers/0/ports/0/name', value: 'web' }], 'argocd-controller', 'json');
    await rolledOut();
    await sleep(20_000);
    await kubectl('set', 'image', `deploy/${app}`, `${app}=registry.example/${app}:2`);
    return { subject: `Service/${app}`, causes: [`Deployment/${app}`], actor: 'argocd-controller', says: ['http'] };
  },

  async 'service-port-moved-under-ingress'({ app, patch }) {
    await patch(`svc/${app}`, [{ op: 'replace', path: '/spec/ports/0/port', value: 8443 }], 'argocd-controller', 'json');
    await sleep(20_000);
    await patch(`ingress/${app}`, { metadata: { annotations: { 'example.com/runbook': 'edge' } } }, 'kubectl-annotate');
    return { subject: `Ingress/${app}`, causes: [`Service/${app}`], actor: 'argocd-controller', says: ['80'], alerts: false };
  },

  async 'ingress-class-deleted'({ namespace, app, apply, patch, kubectl, later }) {
    const name = `edge-${namespace}`;
    await apply(object('networking.k8s.io/v1', 'IngressClass', name, { spec: { controller: 'example.com/edge' } }), 'helm');
    await patch(`ingress/${app}`, { spec: { ingressClassName: name } }, 'helm');
    await later(() => kubectl('delete', `ingressclass/${name}`));
    return { subject: `Ingress/${app}`, causes: [`IngressClass/${name}`], actor: null, says: [name], alerts: false };
  },

  async 'autoscaler-names-the-wrong-kind'({ app, apply }) {
    const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'StatefulSet', name: app }, minReplicas: 3, maxReplicas: 9 };
    await apply(object('autoscaling/v2', 'HorizontalPodAutoscaler', app, { spec }), 'argocd-controller');
    return { subject: `HorizontalPodAutoscaler/${app}`, causes: [`HorizontalPodAutoscaler/${app}`], actor: 'argocd-controller', says: ['StatefulSet'], alerts: false };
  },

  async 'job-waits-for-a-deleted-claim'({ namespace, apply, kubectl, later }) {
    const common = { accessModes: ['ReadWriteMany'], storageClassName: '' };
    await apply([
      object('v1', 'PersistentVolume', `archive-${namespace}`, { spec: { ...common, capacity: { storage: '1Gi' }, claimRef: { namespace, name: 'archive' }, csi: { driver: 'files.example.com', volumeHandle: 'archive' } } }),
      object('v1', 'PersistentVolumeClaim', 'archive', { spec: { ...common, volumeName: `archive-${namespace}`, resources: { requests: { storage: '1Gi' } } } }),
    ], 'terraform');
    const template = podTemplate('backup', { restartPolicy: 'Never', runMs: 3000, volumes: [{ name: 'out', persistentVolumeClaim: { claimName: 'archive' } }] });
    await apply(object('batch/v1', 'CronJob', 'backup', { spec: { schedule: '0 12 * * 0', jobTemplate: { spec: { template } } } }), 'helm');
    await kubectl('create', 'job', 'backup-trial', '--from=cronjob/backup');
    await kubectl('wait', '--for=condition=Complete', 'job/backup-trial', '--timeout=120s');
    await kubectl('delete', 'job/backup-trial', '--cascade=foreground');
    await kubectl('delete', 'pvc/archive', '--timeout=60s');
    await later(() => kubectl('create', 'job', 'backup-manual', '--from=cronjob/backup'));
    return { subject: 'Job/backup-manual', causes: ['PersistentVolumeClaim/archive'], actor: null, says: ['archive'] };
  },

  async 'storage-class-deleted-then-scale'({ lab, namespace, apply, kubectl, later }) {
    const name = `ssd-${namespace}`;
    const common = { accessModes: ['ReadWriteOnce'], storageClassName: name };
    const claim = { metadata: { name: 'data' }, spec: { ...common, resources: { requests: { storage: '1Gi' } } } };
    await apply([
      object('storage.k8s.io/v1', 'StorageClass', name, { provisioner: 'disks.example.com' }),
      object('v1', 'PersistentVolume', `disk-${namespace}`, { spec: { ...common, capacity: { storage: '1Gi' }, claimRef: { namespace, name: 'data-queue-0' }, csi: { driver: 'disks.example.com', volumeHandle: 'disk-0' } } }),
    ], 'terraform');
    await apply(workload('StatefulSet', 'queue', podTemplate('queue'), { replicas: 1, serviceName: 'queue', volumeClaimTemplates: [claim] }), 'helm');
    await lab.settled(namespace, 'queue', 1);
    await sleep(15_000);
    await kubectl('delete', `storageclass/${name}`);
    await later(() => kubectl('scale', 'sts/queue', '--replicas=2'));
    return { subject: 'StatefulSet/queue', causes: [`StorageClass/${name}`], actor: null, says: [name] };
  },

  async 'cpu-unit-forgotten-then-env-edit'({ app, patchContainer, kubectl }) {
    await patchContainer({ resources: { requests: { cpu: '250' } } }, 'argocd-controller');
    await sleep(20_000);
    await kubectl('set', 'env', `deploy/${app}`, 'LOG_LEVEL=hunter2-debug');
    return { causes: [`Deployment/${app}`], actor: 'argocd-controller', says: ['cpu', '250'] };
  },

  async 'unknown-scheduler-beside-network-policy'({ app, apply, patchPod, kubectl }) {
    await kubectl('set', 'image', `deploy/${app}`, `${app}=registry.example/${app}:2`);
    await sleep(25_000);
    await patchPod({ schedulerName: 'bin-packer' }, 'argocd-controller');
    await apply(object('networking.k8s.io/v1', 'NetworkPolicy', 'web-only', { spec: { podSelector: { matchLabels: { app } }, ingress: [{ ports: [{ port: 8080 }] }] } }), 'terraform');
    return { causes: [`Deployment/${app}`], actor: 'argocd-controller', says: ['bin-packer'] };
  },

  async 'guard-rails-that-fit'({ namespace, apply, patch, later, restart }) {
    await apply([
      object('v1', 'ResourceQuota', 'tight', { spec: { hard: { pods: '8' } } }),
      object('v1', 'LimitRange', 'ceiling', { spec: { limits: [{ type: 'Container', max: { memory: '512Mi' } }] } }),
    ], 'terraform');
    await patch(`namespace/${namespace}`, { metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'baseline', 'pod-security.kubernetes.io/warn': 'restricted' } } }, 'terraform');
    await later(restart);
    return HEALTHY;
  },

  async 'soft-taint-and-unused-label'({ kubectl, ownNode, later, restart }) {
    const node = await ownNode();
    await kubectl('taint', 'node', node, 'retiring=soon:PreferNoSchedule');
    await kubectl('label', `node/${node}`, 'kubernetes.io/os-');
    await later(restart);
    return HEALTHY;
  },

  async 'old-config-deleted-after-a-move'({ app, apply, patchContainer, rolledOut, kubectl, later }) {
    await apply(object('v1', 'ConfigMap', `${app}-config-v2`, { data: { POOL_SIZE: '30' } }), 'helm');
    await patchContainer({ envFrom: [{ configMapRef: { name: `${app}-config-v2` } }, { configMapRef: { name: 'local-overrides', optional: true } }] }, 'helm');
    await rolledOut();
    await kubectl('delete', `cm/${app}-config`);
    await later(() => kubectl('scale', `deploy/${app}`, '--replicas=4'));
    return HEALTHY;
  },

  async 'blue-green-switch'({ lab, namespace, app, apply, patch, kubectl, later }) {
    const green = `${app}-green`;
    const template = podTemplate(green, { labels: { tier: 'web' } });
    template.spec.containers[0].ports = [{ name: 'http', containerPort: 9090 }];
    await apply(workload('Deployment', green, template, { replicas: 3 }), 'helm');
    await lab.settled(namespace, green, 3);
    await patch(`svc/${app}`, { spec: { selector: { app: green } } }, 'argocd-controller');
    await later(() => kubectl('scale', `deploy/${app}`, '--replicas=0'));
    return { ...HEALTHY, subject: `Service/${app}` };
  },
};
