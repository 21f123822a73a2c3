import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin } from './admin.js';

export interface NodeOptions {
  readonly cpu?: string;
  readonly memory?: string;
  readonly zone?: string;
  readonly labels?: Record<string, string>;
  readonly taints?: readonly object[];
}

type Stage = 'creating' | 'running' | 'finished';

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases';
const RENEWAL_MS = 10_000;
const now = () => `${new Date().toISOString().slice(0, 19)}Z`;
const nowInMicroseconds = () => `${new Date().toISOString().slice(0, 23)}000Z`;
const pathOf = (pod: any) => `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`;
const delayOf = (pod: any, step: string, usualMs: number) =>
  Number(pod.metadata.annotations?.[`lab/${step}-ms`] ?? usualMs);

function healthyConditions() {
  const reasons = {
    MemoryPressure: 'KubeletHasSufficientMemory',
    DiskPressure: 'KubeletHasNoDiskPressure',
    PIDPressure: 'KubeletHasSufficientPID',
    Ready: 'KubeletReady',
  };
  return Object.entries(reasons).map(([type, reason]) => {
    const status = type === 'Ready' ? 'True' : 'False';
    return { type, status, reason, message: null, lastHeartbeatTime: now(), lastTransitionTime: now() };
  });
}

function statusAt(stage: Stage, pod: any) {
  const { phase, reason, state } = {
    creating: { phase: 'Pending', reason: 'ContainersNotReady', state: { waiting: { reason: 'ContainerCreating' } } },
    running: { phase: 'Running', reason: null, state: { running: { startedAt: now() } } },
    finished: {
      phase: 'Succeeded',
      reason: 'PodCompleted',
      state: { terminated: { exitCode: 0, reason: 'Completed', finishedAt: now() } },
    },
  }[stage];
  const ready = stage === 'running';
  const readiness = { status: ready ? 'True' : 'False', reason, lastTransitionTime: now() };
  return {
    phase,
    startTime: pod.status.startTime ?? now(),
    conditions: [
      { type: 'Initialized', status: 'True' },
      { type: 'ContainersReady', ...readiness },
      { type: 'Ready', ...readiness },
    ],
    containerStatuses: pod.spec.containers.map(({ name, image }: any) => {
      return { name, image, imageID: '', ready, started: ready, restartCount: 0, state };
    }),
  };
}

/**
 * Stand-ins for kubelets: they register nodes, renew leases, and report pods as started and stopped. They run nothing.
 * A pod's annotations `lab/start-ms`, `lab/stop-ms` and `lab/run-ms` say how long each step takes.
 */
export class Kubelets {
  private readonly awake = new Set<string>();
  private readonly pods = new Map<string, any>();
  private readonly stepsBegun = new Set<string>();
  private readonly renewals = setInterval(() => this.awake.forEach(this.renew), RENEWAL_MS);
  private isClosed = false;

  constructor(private readonly kube: Admin) {
    void this.followPods();
  }

  async add(name: string, { cpu = '8', memory = '32Gi', zone, labels, taints }: NodeOptions = {}) {
    const capacity = { cpu, memory, pods: '110', 'ephemeral-storage': '100Gi' };
    const usual = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', 'topology.kubernetes.io/zone': zone };
    const { metadata } = await this.kube.post('/api/v1/nodes', {
      metadata: { name, labels: { ...usual, ...labels } },
      spec: { taints },
      status: { capacity, allocatable: capacity, conditions: healthyConditions() },
    });
    await this.kube.post(LEASES, {
      metadata: { name, ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name, uid: metadata.uid }] },
      spec: { holderIdentity: name, leaseDurationSeconds: 40, renewTime: nowInMicroseconds() },
    });
    this.awake.add(name);
  }

  /** The node goes quiet, as after a crash or a network cut. */
  freeze(name: string) {
    this.awake.delete(name);
  }

  async thaw(name: string) {
    this.awake.add(name);
    await this.renew(name);
    await this.kube.patch(`/api/v1/nodes/${name}/status`, { status: { conditions: healthyConditions() } });
    for (const pod of [...this.pods.values()].filter(({ spec }) => spec.nodeName === name)) {
      if (pod.status.phase === 'Running' && this.shouldRun(pod)) await this.report(pod, 'running').catch(() => {});
      this.tend(pod);
    }
  }

  close() {
    this.isClosed = true;
    this.awake.clear();
    clearInterval(this.renewals);
    this.kube.close();
  }

  private readonly renew = (name: string) =>
    this.kube.patch(`${LEASES}/${name}`, { spec: { renewTime: nowInMicroseconds() } }).catch(() => {});

  /** It outlives a restart of the API server. */
  private async followPods() {
    while (!this.isClosed) {
      try {
        const input = await this.kube.open('GET', '/api/v1/pods?watch=true&resourceVersion=0');
        for await (const line of createInterface({ input })) {
          const { type, object } = JSON.parse(line);
          if (type === 'DELETED') this.pods.delete(object.metadata.uid);
          if (type !== 'ADDED' && type !== 'MODIFIED') continue;
          this.pods.set(object.metadata.uid, object);
          this.tend(object);
        }
      } catch {
        // The API server is away, or the lab is closing.
      }
      await sleep(250);
    }
  }

  private shouldRun(pod: any) {
    const latest = this.pods.get(pod.metadata.uid);
    return latest && !latest.metadata.deletionTimestamp && this.awake.has(pod.spec.nodeName);
  }

  /** A step that a freeze or an error cuts short is begun again at the pod's next change, or at the thaw. */
  private tend(pod: any) {
    const step = pod.metadata.deletionTimestamp ? 'stop' : 'start';
    const key = `${step}/${pod.metadata.uid}`;
    if (!this.awake.has(pod.spec.nodeName) || this.stepsBegun.has(key)) return;
    if (step === 'start' && pod.status.phase !== 'Pending') return;
    this.stepsBegun.add(key);
    void this[step](pod)
      .catch(() => false)
      .then((isDone) => isDone || this.stepsBegun.delete(key));
  }

  private async start(pod: any) {
    await this.report(pod, 'creating');
    await sleep(delayOf(pod, 'start', 1000));
    if (!this.shouldRun(pod)) return false;
    await this.announce(pod, 'Started', 'Started container');
    await this.report(pod, 'running');
    const runMs = delayOf(pod, 'run', 0);
    if (runMs > 0) await sleep(runMs).then(() => this.shouldRun(pod) && this.report(pod, 'finished'));
    return true;
  }

  private async stop(pod: any) {
    await this.announce(pod, 'Killing', 'Stopping container');
    await sleep(delayOf(pod, 'stop', 1000));
    if (!this.awake.has(pod.spec.nodeName)) return false;
    if (pod.status.phase !== 'Failed') await this.report(pod, 'finished');
    await this.kube.delete(pathOf(pod), { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } });
    return true;
  }

  private report(pod: any, stage: Stage) {
    const { uid } = pod.metadata;
    const status = statusAt(stage, this.pods.get(uid) ?? pod);
    return this.kube.patch(`${pathOf(pod)}/status`, { metadata: { uid }, status });
  }

  /** A namespace that is being deleted refuses Events, and a kubelet carries on regardless. */
  private announce(pod: any, reason: string, words: string) {
    const { name, namespace, uid } = pod.metadata;
    const event = {
      metadata: { name: `${name}.${randomUUID()}` },
      involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace, name, uid },
      source: { component: 'kubelet', host: pod.spec.nodeName },
      type: 'Normal',
      reason,
      message: `${words} ${pod.spec.containers[0].name}`,
      count: 1,
      firstTimestamp: now(),
      lastTimestamp: now(),
    };
    return this.kube.post(`/api/v1/namespaces/${namespace}/events`, event).catch(() => {});
  }
}
