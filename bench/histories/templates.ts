import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

export const REPLICAS = 10;

/** Literal text at even indices, names of values at odd ones. */
export interface Template {
  type: string;
  parts: string[];
}

/** One pod's life on a real control plane, with placeholders for names. */
const recorded = gunzipSync(readFileSync(new URL('lifecycle.jsonl.gz', import.meta.url)))
  .toString()
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const linesOf = (kind: string) => recorded.filter(({ object }) => object.kind === kind);
const firstPod = linesOf('Pod')[0].object.metadata;
const [node, namespace, deployment, replicaSet] = ['Node', 'Namespace', 'Deployment', 'ReplicaSet'].map((kind) =>
  linesOf(kind).at(-1),
);

const PLACEHOLDERS: [string | RegExp, string][] = [
  [firstPod.name, 'pod'],
  [firstPod.uid, 'podUid'],
  [firstPod.labels['pod-template-hash'], 'hash'],
  [replicaSet.object.metadata.uid, 'setUid'],
  [deployment.object.metadata.uid, 'appUid'],
  [node.object.metadata.uid, 'nodeUid'],
  [namespace.object.metadata.uid, 'spaceUid'],
  [/kube-api-access-\w+/g, 'volume'],
  [/198\.19\.\d+\.\d+/g, 'ip'],
  ['410m', 'cpu'],
  ['1537Mi', 'memory'],
  [/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, 'now'],
  [/\d{4}-\d\d-\d\dT[\d:]{8}\.\d+Z/g, 'microNow'],
  ...['node', 'zone', 'space', 'app', 'salt0', 'salt1', 'salt2', 'salt3', 'salt4'].map((name): [string, string] => [
    `x${name}`,
    name,
  ]),
];

function templateOf({ type, object }: any, edit?: (copy: any) => void): Template {
  const copy = structuredClone(object);
  copy.metadata.resourceVersion = '§version§';
  if (copy.kind === 'Event') Object.assign(copy.metadata, { name: '§pod§.§eventId§', uid: '§eventUid§' });
  else for (const key of ['creationTimestamp', 'deletionTimestamp']) copy.metadata[key] &&= `§${key}§`;
  edit?.(copy);
  const text = PLACEHOLDERS.reduce((sofar, [from, name]) => sofar.replaceAll(from, `§${name}§`), JSON.stringify(copy));
  return { type, parts: text.split('§') };
}

function scaled(line: any, ready: number): Template {
  return templateOf(line, ({ kind, spec, status }) => {
    spec.replicas = REPLICAS;
    Object.assign(status, { replicas: REPLICAS, readyReplicas: ready, availableReplicas: ready });
    status[kind === 'Deployment' ? 'updatedReplicas' : 'fullyLabeledReplicas'] = REPLICAS;
  });
}

const life = linesOf('Pod').filter(({ object }) => object.metadata.uid === firstPod.uid);
const event = (reason: string) => templateOf(linesOf('Event').find(({ object }) => object.reason === reason));
const disrupted = (reason: string) => (pod: any) =>
  pod.status.conditions.push({ type: 'DisruptionTarget', status: 'True', reason, lastTransitionTime: '§now§' });

export const TEMPLATES = {
  namespace: templateOf(namespace),
  node: templateOf(node),
  cordonedNode: templateOf(node, (copy) => Object.assign(copy.spec, { unschedulable: true })),
  fullApp: scaled(deployment, REPLICAS),
  fullSet: scaled(replicaSet, REPLICAS),
  degradedApp: scaled(deployment, REPLICAS - 1),
  degradedSet: scaled(replicaSet, REPLICAS - 1),
  created: templateOf(life[0]),
  bound: templateOf(life[1]),
  starting: templateOf(life[2]),
  running: templateOf(life[3]),
  terminating: templateOf(life[4]),
  evicted: templateOf(life[4], disrupted('EvictionByEvictionAPI')),
  killedByKubelet: templateOf(life[4], disrupted('TerminationByKubelet')),
  stopped: templateOf(life[5]),
  deleted: templateOf(life[7]),
  scheduled: event('Scheduled'),
  started: event('Started'),
  killing: event('Killing'),
};
