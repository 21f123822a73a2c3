import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { onUsualLab } from './control-plane.js';
import { millisecondsOf, percentile, report } from './measure.js';
import { serveImported } from './serving.js';

const ROUNDS = 9;
const TABLE = 'application/json;as=Table;v=v1;g=meta.k8s.io';

/** Every page, unparsed, so that the client costs little. */
async function list(url: string, options: https.RequestOptions): Promise<void> {
  for (let token: string | undefined = ''; token !== undefined; ) {
    const [response] = await once(
      (url.startsWith('https') ? https : http).get(`${url}&continue=${token}`, options),
      'response',
    );
    const body = await buffer(response);
    if (response.statusCode !== 200) throw new Error(`${url}: ${body}`);
    token = /"continue":"([^"]+)"/.exec(`${body.subarray(0, 1000)}${body.subarray(-1000)}`)?.[1];
  }
}

/** The twin is asked about another past moment in each round, in turn with the API server about the present. */
export async function listingFigures(): Promise<void> {
  await onUsualLab(async (lab, _cluster, pods) => {
    const { server, token, ca } = lab.controlPlane.endpoint;
    const inNamespace = `namespaces/${pods[0].metadata.namespace}/pods`;
    for (const [figure, path, accept] of [
      ['all 9,000 pods, whole', 'pods?', 'application/json'],
      ['all 9,000 pods, as kubectl asks: tables of 500', 'pods?limit=500', TABLE],
      ["one namespace's pods, whole", `${inNamespace}?`, 'application/json'],
      ["one namespace's pods, as kubectl asks", `${inNamespace}?limit=500`, TABLE],
    ]) {
      const twin = await serveImported('usual');
      const { name, sequence } = (await twin.query('{ cluster { name sequence } }')).cluster;
      const [twinMs, serverMs]: [number[], number[]] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        const at = Math.round(sequence * (0.6 + (0.35 * ((round * 4) % ROUNDS)) / ROUNDS));
        const headers = { accept, authorization: `Bearer ${token}` };
        twinMs.push(
          await millisecondsOf(() => list(`${twin.url}/kube/${name}/at/${at}/api/v1/${path}`, { headers: { accept } })),
        );
        serverMs.push(await millisecondsOf(() => list(`${server}/api/v1/${path}`, { ca, headers })));
      }
      await twin.stop();
      const baseline: [string, number] = ['the API server, for the present', percentile(serverMs, 0.5)];
      report(`${figure}, at a past moment`, percentile(twinMs, 0.5), 'ms', baseline);
      report('the same, first after a start', twinMs[0]!, 'ms', baseline);
    }
  });
}
