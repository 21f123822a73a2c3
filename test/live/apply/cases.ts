import fc from 'fast-check';
import { podTemplate } from '../../support/lab/index.js';
import { antiAffinity, HOST, spreadConstraint } from '../../support/script/index.js';

/** One namespace on three nodes of its own, with little room to spare, and a manifest to apply there. */
export interface Case {
  readonly namespace: string;
  readonly nodeMemory: string;
  /** Created first. */
  readonly policies: object[];
  readonly running: any[];
  readonly manifest: any;
}

export const nodesOf = (namespace: string) => ['a', 'b', 'c'].map((letter) => `${namespace}-${letter}`);

const object = (apiVersion: string, kind: string, name: string, rest: object, namespace?: string) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...rest,
});

export const CLUSTER_WIDE = [
  object('scheduling.k8s.io/v1', 'PriorityClass', 'urgent', { value: 1000 }),
  ...Object.entries({ local: 'kubernetes.io/no-provisioner', attached: 'disk.example' }).map(([name, provisioner]) =>
    object('storage.k8s.io/v1', 'StorageClass', name, { provisioner, volumeBindingMode: 'WaitForFirstConsumer' }),
  ),
];

const SHAPES = [
  'rolling',
  'stateful',
  'rolling',
  'daemon',
  'new',
  'rolling',
  'recreate',
  'volumes',
  'urgent',
  'ranged',
];

const choices = fc.record({
  replicas: fc.integer({ min: 2, max: 5 }),
  added: fc.integer({ min: 0, max: 3 }),
  nodeGi: fc.integer({ min: 2, max: 3 }),
  spareGi: fc.integer({ min: 0, max: 3 }),
  quota: fc.constantFrom('memory', 'pods', 'scoped'),
  rule: fc.constantFrom('none', 'apart', 'none', 'spread'),
  update: fc.constantFrom(
    {},
    { maxSurge: 1, maxUnavailable: 0 },
    { maxSurge: 0, maxUnavailable: 1 },
    { maxSurge: '50%', maxUnavailable: 0 },
  ),
});

/** Each node has two disks, and a limit of one, which the scheduler applies only to a class with a driver. */
function disksOf(namespace: string, storageClassName: string) {
  return nodesOf(namespace).flatMap((node) => [
    object('storage.k8s.io/v1', 'CSINode', node, {
      spec: { drivers: [{ name: 'disk.example', nodeID: node, allocatable: { count: 1 } }] },
    }),
    ...[1, 2].map((disk) =>
      object('v1', 'PersistentVolume', `${node}-${disk}`, {
        spec: {
          storageClassName,
          capacity: { storage: '1Gi' },
          accessModes: ['ReadWriteOnce'],
          csi: { driver: 'disk.example', volumeHandle: `${node}-${disk}` },
          nodeAffinity: {
            required: { nodeSelectorTerms: [{ matchExpressions: [{ key: HOST, operator: 'In', values: [node] }] }] },
          },
        },
      }),
    ),
  ]);
}

/** Pods take whole nodes' worth of equal slots, so that no count depends on how the scheduler breaks a tie. */
export function caseOf(seed: number): Case {
  const [chosen] = fc.sample(choices, { seed, numRuns: 1, unbiased: true });
  const { added, nodeGi, spareGi, quota, rule, update } = chosen!;
  const shape = SHAPES[seed % SHAPES.length]!;
  const namespace = `seed-${seed}`;
  const isApart = rule === 'apart' && shape !== 'daemon';
  const replicas = shape === 'daemon' || isApart ? 3 : chosen!.replicas;
  const rules = isApart ? antiAffinity('app') : rule === 'spread' ? spreadConstraint('app', HOST) : {};
  const workload = (kind: string, name: string, spec: object, pod: object, version = 1) => {
    const template = podTemplate(name, {
      memory: '1Gi',
      startMs: 200,
      stopMs: 200,
      nodeSelector: { pool: namespace },
      ...pod,
    });
    template.spec.containers[0]!.image = `registry.example/${name}:${version}`;
    const selector = { matchLabels: { app: name } };
    return object('apps/v1', kind, name, { spec: { selector, template, ...spec } }, namespace);
  };
  const change = (kind: string, spec: object, pod: object = rules) => ({
    running: [workload(kind, 'app', { ...spec, replicas: kind === 'DaemonSet' ? undefined : replicas }, pod)],
    manifest: workload(kind, 'app', { ...spec, replicas: kind === 'DaemonSet' ? undefined : replicas + added }, pod, 2),
  });
  const fresh = (kind: string, spec: object, pod: object, running: object[] = []) => ({
    running,
    manifest: workload(kind, 'app', { replicas: replicas + added, ...spec }, pod),
  });
  const claim = {
    storageClassName: seed % 20 < 10 ? 'local' : 'attached',
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
  };
  const staged = {
    rolling: () => change('Deployment', { strategy: { rollingUpdate: update } }),
    recreate: () => change('Deployment', { strategy: { type: 'Recreate' } }),
    stateful: () => change('StatefulSet', {}),
    daemon: () => change('DaemonSet', { updateStrategy: { rollingUpdate: update } }, {}),
    new: () => fresh('Deployment', {}, rules),
    ranged: () => fresh('Deployment', {}, { memory: null }),
    volumes: () =>
      fresh(
        'StatefulSet',
        { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }], replicas: 7 },
        { memory: '128Mi' },
      ),
    urgent: () =>
      fresh('Deployment', {}, { priorityClassName: 'urgent' }, [
        workload('Deployment', 'filler', { replicas: 3 * nodeGi }, {}),
      ]),
  }[shape as 'new']();
  const allowed = shape === 'volumes' ? 10 : replicas + spareGi;
  const urgentOnly = { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['urgent'] }] };
  const spec = {
    hard: quota === 'pods' ? { pods: allowed } : { 'requests.memory': `${allowed}Gi` },
    ...(shape === 'urgent' ? { scopeSelector: urgentOnly } : quota === 'scoped' && { scopes: ['NotTerminating'] }),
  };
  const limits = [{ type: 'Container', default: { memory: '1Gi' } }];
  const policies = [
    object('v1', 'ResourceQuota', 'tight', { spec }, namespace),
    ...(shape === 'ranged' ? [object('v1', 'LimitRange', 'sizes', { spec: { limits } }, namespace)] : []),
    ...(shape === 'volumes' ? disksOf(namespace, claim.storageClassName) : []),
  ];
  return { namespace, nodeMemory: `${nodeGi}Gi`, policies, ...staged };
}
