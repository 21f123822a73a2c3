import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { writeKubeconfig } from '../kubeconfig.js';
import { until } from '../waiting.js';
import { Admin } from './admin.js';
import { ControlPlane, type ControlPlaneOptions } from './control-plane.js';
import { Kubelets } from './kubelets.js';
import { startMetricsProxy, type UsageScript } from './metrics-proxy.js';
import { kubernetesProgram } from './programs.js';

export { until } from '../waiting.js';

/** Any other field goes into the pod's spec. */
export interface PodOptions {
  readonly cpu?: string;
  /** `null` asks for nothing, which makes the pod BestEffort. */
  readonly memory?: string | null;
  readonly startMs?: number;
  readonly stopMs?: number;
  readonly runMs?: number;
  readonly labels?: Record<string, string>;
  readonly [specField: string]: unknown;
}

export const isReady = (pod: any): boolean => !pod.metadata.deletionTimestamp && hasCondition(pod, 'Ready', 'True');

const hasCondition = (object: any, type: string, status: string): boolean =>
  (object.status.conditions ?? []).some((condition: any) => condition.type === type && condition.status === status);

export function podTemplate(app: string, options: PodOptions = {}) {
  const { cpu = '100m', memory = '256Mi', startMs, stopMs, runMs, labels, ...spec } = options;
  const annotations = {
    'lab/start-ms': startMs?.toString(),
    'lab/stop-ms': stopMs?.toString(),
    'lab/run-ms': runMs?.toString(),
  };
  const resources = memory === null ? {} : { requests: { cpu, memory } };
  return {
    metadata: { labels: { app, ...labels }, annotations },
    spec: { containers: [{ name: app, image: `registry.example/${app}:1`, resources }], ...spec },
  };
}

/** A namespaced custom kind in the group example.com, whose objects may hold anything. */
export function definitionOf(kind: string, version: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: version, served: true, storage: true, schema }];
  const spec = { group: 'example.com', scope: 'Namespaced', names: { kind, plural }, versions };
  return { metadata: { name: `${plural}.example.com` }, spec };
}

/** A disposable cluster: a real control plane, whose context is named `lab`, and stand-in kubelets. */
export class Lab {
  readonly dir: string;
  readonly kubeconfig: string;
  readonly kube: Admin;
  readonly nodes: Kubelets;
  private readonly proxies: { close(): void }[] = [];

  constructor(readonly controlPlane: ControlPlane) {
    this.dir = controlPlane.dir;
    this.kubeconfig = controlPlane.kubeconfig;
    this.kube = new Admin(controlPlane.endpoint);
    this.nodes = new Kubelets(new Admin(controlPlane.endpoint, 'kubelet'));
  }

  async stop() {
    for (const part of [...this.proxies, this.nodes, this.kube]) part.close();
    await this.controlPlane.stop();
  }

  async kubectl(...args: string[]) {
    const scoped = [`--kubeconfig=${this.kubeconfig}`, `--cache-dir=${join(this.dir, 'cache')}`, ...args];
    return (await promisify(execFile)(kubernetesProgram('kubectl'), scoped, { maxBuffer: 256 * 1024 ** 2 })).stdout;
  }

  /** Returns a kubeconfig through which the cluster also serves metrics.k8s.io, from the script. */
  async serveMetrics(script: UsageScript) {
    const proxy = await startMetricsProxy(this.kube, script);
    return writeKubeconfig(join(this.dir, `metrics-${this.proxies.push(proxy)}`), 'lab', { server: proxy.url });
  }

  async pods(namespace?: string, app?: string): Promise<any[]> {
    const scope = namespace ? `/namespaces/${namespace}` : '';
    return (await this.kube.get(`/api/v1${scope}/pods?${new URLSearchParams(app && { labelSelector: `app=${app}` })}`))
      .items;
  }

  /** Returns when pods can be created in it. */
  async namespace(name: string) {
    await this.kube.post('/api/v1/namespaces', { metadata: { name } });
    await this.exists(`/api/v1/namespaces/${name}/serviceaccounts/default`);
  }

  exists(path: string) {
    return until(path, () => this.kube.get(path).catch(() => false));
  }

  /** A pod without a controller. */
  pod(namespace: string, name: string, options?: PodOptions) {
    const { metadata, spec } = podTemplate(name, options);
    return this.kube.post(`/api/v1/namespaces/${namespace}/pods`, { metadata: { name, ...metadata }, spec });
  }

  workload(
    plural: 'deployments' | 'statefulsets' | 'daemonsets' | 'replicasets',
    namespace: string,
    name: string,
    replicas: number | undefined,
    pod?: PodOptions,
    spec?: object,
  ) {
    return this.kube.post(`/apis/apps/v1/namespaces/${namespace}/${plural}`, {
      metadata: { name },
      spec: { replicas, selector: { matchLabels: { app: name } }, template: podTemplate(name, pod), ...spec },
    });
  }

  service(namespace: string, name: string, app = name) {
    const spec = { selector: { app }, ports: [{ port: 80 }] };
    return this.kube.post(`/api/v1/namespaces/${namespace}/services`, { metadata: { name }, spec });
  }

  budget(namespace: string, app: string, spec: object) {
    const budget = { metadata: { name: app }, spec: { selector: { matchLabels: { app } }, ...spec } };
    return this.kube.post(`/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets`, budget);
  }

  /** Returns the app's pods once there are `count` of them, terminating ones aside, and all are ready. */
  settled(namespace: string, app: string, count: number) {
    const readyPods = async () => {
      const staying = (await this.pods(namespace, app)).filter((pod) => !pod.metadata.deletionTimestamp);
      return staying.length === count && staying.every(isReady) && staying;
    };
    return until(`${count} ready pods of ${app}`, readyPods, 300_000);
  }

  /** Returns once the node has this Ready status, and the controller has set or lifted the taint to match. */
  async nodeReady(name: string, status: 'True' | 'False' | 'Unknown' = 'True') {
    const agrees = async () => {
      const node = await this.kube.get(`/api/v1/nodes/${name}`);
      const isTainted = (node.spec.taints ?? []).some(({ key }: any) => /\/(not-ready|unreachable)$/.test(key));
      return hasCondition(node, 'Ready', status) && isTainted === (status !== 'True');
    };
    await until(`${name} to be Ready=${status}`, agrees, 300_000);
  }
}

export async function startLab(options: ControlPlaneOptions = {}): Promise<Lab> {
  const lab = new Lab(await ControlPlane.start(options));
  await lab.exists('/api/v1/namespaces/kube-node-lease');
  return lab;
}
