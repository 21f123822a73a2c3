import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import {
  at,
  type Files,
  folderOf,
  jsonLines,
  labPath,
  labText,
  list,
  node,
  pod,
  Store,
  storeOf,
  tarOf,
  zipOf,
} from './support.js';

const STATE = `nodes { items { name zone ready schedulable labels allocatable { cpuMillis memoryBytes } requested { cpuMillis memoryBytes } } }
  pods { items { namespace name nodeName requests { cpuMillis memoryBytes } } }`;
const json = labText('get-nodes-pods.json');
const yaml = labText('get-all.yaml');
const described = labText('describe-nodes.txt');
const items: any[] = JSON.parse(json).items;
const ofKind = (kind: string) => items.filter((item) => item.kind === kind);
const bare = (kind: string) => ofKind(kind).map(({ kind: _kind, apiVersion: _version, ...rest }) => rest);
const pretty = (value: unknown) => JSON.stringify(value, null, 4);
const utf16 = (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const infoDump: Files = Object.fromEntries(
  readdirSync(labPath('cluster-info-dump'), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(json|txt)$/.test(name))
    .map((name) => [`dump/${name}`, readFileSync(labPath(`cluster-info-dump/${name}`))]),
);
const reference = await (await storeOf(json)).ask(STATE);

describe('one state, saved in every form', () => {
  test('has the nodes and requests that kubectl printed', () => {
    expect([reference.nodes.items.length, reference.pods.items.length]).toEqual([5, 7]);
    expect(reference.nodes.items[0]).toMatchObject({
      name: 'compute-1',
      requested: { cpuMillis: 200, memoryBytes: 512 * 2 ** 20 },
    });
  });

  const forms: Record<string, () => Files[string] | Promise<Buffer>> = {
    'a YAML list': () => yaml,
    'describe nodes': () => described,
    'describe nodes, indented in a ticket': () => `Here it is:\n\n${described.replace(/^/gm, '    ')}\nThanks`,
    'cluster-info dump': () => labText('cluster-info-dump.txt'),
    'a list on one line': () => JSON.stringify(list(items)),
    'a bare array': () => pretty(items),
    'a bare YAML sequence': () => stringify(items),
    'typed lists whose items lack a kind': () =>
      ['Node', 'Pod'].map((kind) => pretty({ kind: `${kind}List`, items: bare(kind) })).join(''),
    'typed YAML lists whose kind comes last': () =>
      ['Node', 'Pod'].map((kind) => stringify({ apiVersion: 'v1', items: bare(kind), kind: `${kind}List` })).join(''),
    'no kind anywhere': () => pretty({ metadata: {}, items: [...bare('Node'), ...bare('Pod')] }),
    'one object on each line': () => jsonLines(items),
    'objects with nothing between them': () => items.map((item) => JSON.stringify(item)).join(''),
    'YAML documents': () => items.map((item) => stringify(item)).join('---\n'),
    'watch events': () => items.map((object) => pretty({ type: 'ADDED', object })).join('\n'),
    'watch events in YAML': () => items.map((object) => stringify({ object, type: 'ADDED' })).join('---\n'),
    'a terminal session': () =>
      `Last login: Mon Mar  2\n${items
        .map(
          (item, n) =>
            `${['[root@cp ~]# k', 'me@box:~$ k', 'PS C:\\> k', '❯ k'][n % 4]} get -o x\n${n % 3 ? stringify(item) : `${pretty(item)}\n`}`,
        )
        .join('')}$ kubectl get pods\nNAME   READY\nweb    1/1\n$ `,
    'a ticket': () => `Pods are down: see below.\n\n\`\`\`yaml\n${yaml}\`\`\`\n\n- what now?\n`,
    'CRLF with a byte-order mark': () => `\uFEFF${yaml.replaceAll('\n', '\r\n')}`,
    'YAML from a web page': () => yaml.replaceAll(' ', '\u00a0'),
    'JSON from a web page': () => json.replaceAll('  ', '\u00a0 '),
    'describe in colour': () => described.replace(/^\S+:/gm, '\x1b[33m$&\x1b[0m').replaceAll('\n', '\r\r\n'),
    'JSON from PowerShell': () => utf16(json),
    'describe from PowerShell': () => utf16(described),
    'big-endian UTF-16': () => utf16(yaml).swap16(),
    gzip: () => gzipSync(json),
    tar: () => tarOf(infoDump),
    'tar.gz': async () => gzipSync(await tarOf(infoDump)),
    zip: () => zipOf(infoDump),
    'a tar.gz in a zip': async () => zipOf({ 'inner.tgz': gzipSync(await tarOf(infoDump)) }),
  };
  test.each(Object.keys(forms))('%s', async (name) => {
    const content = await forms[name]!();
    const [fromFile, inPieces] = [new Store(), new Store()];
    await fromFile.files({ input: content });
    await inPieces.stdin(content, {}, 61);
    expect(await fromFile.ask(STATE)).toEqual(reference);
    expect(inPieces.records()).toEqual(fromFile.records());
  });

  test('a manifest wins over the row of a table, in either order', async () => {
    for (const files of [
      { a: described, b: json },
      { a: json, b: described },
    ]) {
      const store = new Store();
      expect((await store.files(files)).snapshots).toBe(1);
      expect(await store.ask(STATE)).toEqual(reference);
      expect(JSON.stringify(store.records())).not.toContain('cluster-twin/partial');
    }
  });
});

describe('the conflict in the lab', () => {
  const CONFLICTS = 'findings(kinds: [ANTI_AFFINITY_VIOLATED]) { items { subject { name } affected { name } } }';
  test.each([
    ['a list', json],
    ['cluster-info dump', labText('cluster-info-dump.txt')],
    ['pods without nodes', list(ofKind('Pod'))],
  ])('shows in %s', async (_name, content) => {
    const { findings } = await (await storeOf(content)).ask(CONFLICTS);
    const { affected } = findings.items.find(({ subject }: any) => subject.name === 'infra-2');
    expect(affected.map(({ name }: any) => name.slice(0, 9)).sort()).toEqual(['mongodb-1', 'mongodb-2', 'mongodb-3']);
  });

  test('is not guessed from describe, whose pods raise nothing and are not moved', async () => {
    const answer = await (await storeOf(described)).ask(
      'findings(minSeverity: WARNING) { totalCount } rebalancePlan { moves { to } }',
    );
    expect(answer).toEqual({ findings: { totalCount: 0 }, rebalancePlan: { moves: [] } });
  });
});

test('the old layout of describe nodes, with tabs and legacy zones', async () => {
  const store = await storeOf(
    [
      'Name:\t\t\told-1',
      'Role:',
      'Labels:\t\t\tfailure-domain.beta.kubernetes.io/zone=west-a',
      '\t\t\tnode-role.kubernetes.io/infra=',
      'Taints:\t\t\tdedicated=db:NoSchedule',
      '\t\t\tspot:NoExecute',
      'CreationTimestamp:\tTue, 02 Jan 2018 10:00:00 -0500',
      'Conditions:',
      '  Type\t\tStatus\tLastHeartbeatTime\tLastTransitionTime\tReason\tMessage',
      '  Ready \t\tTrue \tWed, 03 Jan 2018 10:00:00 -0500 \tMon, 01 Jan 0001 00:00:00 +0000 \tKubeletReady \tall is well',
      'Capacity:',
      ' cpu:\t\t2',
      ' memory:\t4Gi',
      'Non-terminated Pods:\t\t(2 in total)',
      '  Namespace\tName\t\tCPU Requests\tCPU Limits\tMemory Requests\tMemory Limits',
      '  ---------\t----\t\t------------\t----------\t---------------\t-------------',
      '  db\t\tpg-1\t\t1500m (75%)\t2 (100%)\t1Gi (25%)\t2Gi (50%)',
      '  db\t\tidle\t\t0 (0%)\t\t1 (50%)\t\t0 (0%)\t\t0 (0%)',
      'Events:\t\t<none>',
    ].join('\n'),
  );
  expect(
    await store.ask(
      'time node(name: "old-1") { zone ready taints { key effect } requested { cpuMillis memoryBytes } }',
    ),
  ).toEqual({
    time: '2018-01-03T15:00:00.000Z',
    node: {
      zone: 'west-a',
      ready: true,
      taints: [
        { key: 'dedicated', effect: 'NoSchedule' },
        { key: 'spot', effect: 'NoExecute' },
      ],
      requested: { cpuMillis: 1500, memoryBytes: 2 ** 30 },
    },
  });
});

test('a pod from before owner references is given the owner that its annotation names', async () => {
  const creator = {
    kind: 'SerializedReference',
    apiVersion: 'v1',
    reference: { kind: 'ReplicationController', namespace: 'shop', name: 'web-1', uid: 'u' },
  };
  const store = await storeOf(
    pod('a', { metadata: { annotations: { 'kubernetes.io/created-by': JSON.stringify(creator) } } }),
  );
  expect(await store.ask('pods { items { workload { kind name } } }')).toEqual({
    pods: { items: [{ workload: { kind: 'ReplicationController', name: 'web-1' } }] },
  });
});

describe('bundles', () => {
  const typed = (kind: string, members: object[] | null) => ({
    apiVersion: 'v1',
    items: members,
    kind: `${kind}List`,
    metadata: {},
  });
  const reasons = ({ passedOver }: any) =>
    Object.fromEntries(passedOver.map(({ reason, unit, count }: any) => [`${unit}: ${reason}`, count]));

  test('must-gather: a pod that was read twice is one pod, at its newer version', async () => {
    const store = new Store();
    const summary = await store.paths([
      folderOf({
        'mg/quay-io/cluster-scoped-resources/core/nodes/n1.yaml': `---\n${stringify(node('n1'))}`,
        'mg/quay-io/namespaces/shop/core/pods.yaml': stringify(typed('Pod', [pod('a'), pod('b')])),
        'mg/quay-io/namespaces/shop/core/secrets.yaml': stringify(typed('Secret', [{ metadata: { name: 's' } }])),
        'mg/quay-io/namespaces/shop/apps.openshift.io/deploymentconfigs.yaml': stringify(
          typed('DeploymentConfig', [{ kind: 'DeploymentConfig', metadata: { name: 'dc' } }]),
        ),
        'mg/quay-io/namespaces/shop/pods/a/a.yaml': stringify(pod('a', { version: 9, seconds: 40 })),
        'mg/quay-io/namespaces/shop/pods/a/main/main/logs/current.log': jsonLines([pod('quoted-in-a-log')]),
        'mg/quay-io/audit_logs/kube-apiserver/audit.log.gz': gzipSync(
          jsonLines([
            {
              kind: 'Event',
              apiVersion: 'audit.k8s.io/v1',
              auditID: '1',
              stage: 'ResponseComplete',
              verb: 'get',
              stageTimestamp: at(900),
            },
          ]),
        ),
        'mg/quay-io/static-pods/etcd.yaml': 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: etcd\n',
        'mg/event-filter.html': '<html>apiVersion: {{ broken',
        'mg/quay-io/audit_logs/oauth/audit.log': `{"auditID":"1"}\n{"auditID":"2`,
        'mg/host/kubelet-config.txt': 'apiVersion: kubelet.config.k8s.io/v1\nkind: KubeletConfiguration\n  broken: [',
        'mg/core': Buffer.from([0, 1, 2]),
      }),
    ]);
    expect(store.changes()).toEqual(['ADDED b', 'ADDED a']);
    expect(store.log().known({ kind: 'Pod', namespace: 'shop', name: 'a' })?.resourceVersion).toBe('9');
    expect(store.alive('Node')).toEqual(['n1']);
    expect(summary.clusters).toMatchObject([{ fromMs: Date.parse(at(40)), toMs: Date.parse(at(40)) }]);
    expect(reasons(summary)).toMatchObject({
      'file: logs': 1,
      'file: not text': 1,
      'file: audit events without bodies': 2,
    });
  });

  test("a support bundle: an empty list empties its file's namespace, and another's Node is no node", async () => {
    const bundle = (shop: object[] | null, seconds: number) =>
      tarOf({
        'sb/cluster-resources/nodes.json': typed('Node', [node('n1', { seconds })]),
        'sb/cluster-resources/pods/shop.json': typed('Pod', shop),
        'sb/cluster-resources/pods/ops.json': [pod('agent', { namespace: 'ops' })],
        'sb/cluster-resources/pods-errors.json': ['forbidden'],
        'sb/longhorn/nodes/disk.yaml': stringify({ ...node('disk'), apiVersion: 'longhorn.io/v1beta1' }),
      });
    const store = await storeOf(await bundle([pod('a')], 0));
    await store.stdin(await bundle(null, 60));
    expect([store.alive(), store.alive('Node')]).toEqual([['agent'], ['n1']]);
  });
});

describe('what cannot be used is refused with its cause', () => {
  const cutAt = (text: string, lines: number) => `${text.split('\n').slice(0, lines).join('\n')}\n`;
  const withLine = (text: string, line: number, added: string) =>
    text
      .split('\n')
      .toSpliced(line - 1, 0, added)
      .join('\n');
  test.each<[string, Files[string], RegExp]>([
    ['a table', labText('get-pods-wide.txt'), /input: this is a table.*kubectl get nodes,pods.* -o json/s],
    ['describe service', 'Name:  web\nNamespace:  shop\nLabels:  app=web\n', /only nodes and pods can be read/],
    ['prose', 'It broke at three.\n', /nothing to import/],
    ['an empty file', '', /nothing to import/],
    ['an empty list', list([]), /nothing to import/],
    ['only Secrets', list([{ kind: 'Secret', metadata: { name: 's' } }]), /nothing to import.*1 object/],
    ['UTF-16 without its mark', Buffer.from(json, 'utf16le'), /not text.*byte-order mark/],
    ['JSON that is cut off', cutAt(json, 700), /input:700: the file is cut off/],
    ['JSON whose start is missing', json.split('\n').slice(4).join('\n'), /input:1: .*start is missing/],
    ['JSON with a stray word', withLine(json, 30, 'oops'), /input:30: this is not valid JSON/],
    ['YAML that is cut off', cutAt(yaml, 300), /input:300: .*cut off/],
    ['YAML with a wrapped line', withLine(yaml, 40, 'wrapped by the terminal'), /input:40: this is not valid YAML/],
    ['YAML with a wrong indent', withLine(yaml, 8, '     oops: 1'), /input:8: this is not valid YAML/],
    ['describe that is cut off in a table', cutAt(described, 48), /input:45: the table is cut off: it has 1 of 2 pods/],
    ['describe that is cut off before it', cutAt(described, 30), /input:30: .*cut off/],
    [
      'describe with a wrapped row',
      described.replace('0 (0%)      256Mi', '0 (0%)\n  256Mi'),
      /input:48: this is not the row of a pod/,
    ],
    ['an item without a name', list([pod('a'), { kind: 'Pod', metadata: {} }]), /input:\d+: an object needs/],
    ['gzip that is cut off', gzipSync(json).subarray(0, 2000), /input(:\d+)?: the gzip data is cut off/],
    ['zip that is cut off', zipOf(infoDump).subarray(0, 9000), /input: the zip data is cut off/],
  ])('%s', async (_name, content, message) => {
    const store = new Store();
    await expect(store.files({ input: content })).rejects.toThrow(message);
    expect(store.log().last()).toBeUndefined();
  });

  test('tar that is cut off', async () => {
    const importing = new Store().files({ input: (await tarOf(infoDump)).subarray(0, 30_000) });
    await expect(importing).rejects.toThrow(/input\/dump\/.*the tar data is cut off/);
  });

  test('a damaged file in a folder, and a path that is not there', async () => {
    const folder = folderOf({ 'nodes.json': list([node('n1')]), 'pods.json': cutAt(json, 90) });
    await expect(new Store().paths([folder])).rejects.toThrow('pods.json:90: ');
    await expect(new Store().paths([`${folder}/typo`])).rejects.toThrow('typo: there is no such file or folder');
  });
});
