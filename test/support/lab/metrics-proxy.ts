import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Admin } from './admin.js';

export interface ScriptedUsage {
  readonly nodes?: readonly { name: string; cpu?: string; memory: string }[];
  readonly pods?: readonly { namespace: string; name: string; cpu?: string; memory: string }[];
}

export type UsageScript = () => ScriptedUsage | Promise<ScriptedUsage>;

const METRICS_PATH = /^\/apis\/metrics\.k8s\.io\/v1beta1\/(nodes|pods)(\?|$)/;

function listOf(plural: string, { nodes = [], pods = [] }: ScriptedUsage) {
  const sample = { timestamp: `${new Date().toISOString().slice(0, 19)}Z`, window: '15s' };
  const items =
    plural === 'nodes'
      ? nodes.map(({ name, cpu = '100m', memory }) => ({ metadata: { name }, ...sample, usage: { cpu, memory } }))
      : pods.map(({ namespace, name, cpu = '10m', memory }) => {
          return { metadata: { namespace, name }, ...sample, containers: [{ name: 'main', usage: { cpu, memory } }] };
        });
  const kind = plural === 'nodes' ? 'NodeMetricsList' : 'PodMetricsList';
  return { apiVersion: 'metrics.k8s.io/v1beta1', kind, metadata: {}, items };
}

/** Answers for metrics.k8s.io from the script, and passes every other request to the API server as its administrator. */
export async function startMetricsProxy(kube: Admin, script: UsageScript) {
  const server = createServer(async (request, response) => {
    try {
      const plural = METRICS_PATH.exec(request.url!)?.[1];
      if (plural) return void response.end(JSON.stringify(listOf(plural, await script())));
      const answer = await kube.open(
        request.method!,
        request.url!,
        await text(request),
        request.headers['content-type'],
      );
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      pipeline(answer, response, () => {});
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
