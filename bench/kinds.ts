import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeKubeconfig } from '../test/support/kubeconfig.js';
import { definitionOf, type Lab, startLab } from '../test/support/lab/index.js';
import { scratchFolder } from '../test/support/twin.js';
import { until } from '../test/support/waiting.js';
import { peakMegabytesIn, report } from './measure.js';
import { serve } from './serving.js';

const CUSTOM_KINDS = 300;
/** Longer than the longest watch, so that each is opened again within it. */
const IDLE_SECONDS = { without: 95, with: 520 };

/** By the API server's own count. The twin's is the lab's only service account outside kube-system. */
async function requestCount(lab: Lab): Promise<number> {
  const metrics = await text(await lab.kube.open('GET', '/metrics'));
  return Number(
    /^apiserver_flowcontrol_dispatched_requests_total\{flow_schema="service-accounts".* (\S+)$/m.exec(metrics)![1],
  );
}

async function idleTwin(lab: Lab, kubeconfig: string, customKinds: number, seconds: number) {
  const twin = await serve(['--data', scratchFolder(), '--kubeconfig', kubeconfig]);
  const hasAll = async () => {
    const { clusters } = await twin.query('{ clusters { coverage { kinds } } }');
    const kinds: string[] = clusters[0]?.coverage.kinds ?? [];
    return kinds.includes('ConfigMap') && kinds.filter((kind) => kind.includes('.')).length === customKinds;
  };
  await until('every kind', () => sleep(2000).then(hasAll), 300_000);
  const before = await requestCount(lab);
  await sleep(seconds * 1000);
  const perSecond = ((await requestCount(lab)) - before) / seconds;
  return { perSecond, megabytes: peakMegabytesIn((await twin.stop()).stderr) };
}

export async function kindFigures(): Promise<void> {
  const lab = await startLab();
  try {
    await lab.kubectl('create', 'serviceaccount', 'twin');
    await lab.kubectl(
      'create',
      'clusterrolebinding',
      'twin',
      '--clusterrole=cluster-admin',
      '--serviceaccount=default:twin',
    );
    const cluster = { server: lab.controlPlane.server, 'certificate-authority': lab.controlPlane.caFile };
    const user = { token: await lab.kubectl('create', 'token', 'twin') };
    const kubeconfig = writeKubeconfig(join(scratchFolder(), 'config'), 'lab', cluster, user);
    const few = await idleTwin(lab, kubeconfig, 0, IDLE_SECONDS.without);
    for (let index = 0; index < CUSTOM_KINDS; index++) {
      await lab.kube.post(
        '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
        definitionOf(`Kind${index}`, 'v1'),
      );
    }
    const many = await idleTwin(lab, kubeconfig, CUSTOM_KINDS, IDLE_SECONDS.with);
    const figure = `idle, ${CUSTOM_KINDS} empty custom kinds`;
    report(`${figure}: requests`, many.perSecond, '/s', ['with none', few.perSecond]);
    report(`${figure}: peak memory`, many.megabytes, 'MB', ['with none', few.megabytes]);
  } finally {
    await lab.stop();
  }
}
