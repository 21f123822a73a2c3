import { describe, expect, test } from 'vitest';
import { historyOfLines } from '../support/history.js';
import { Desk, exportOf, manager, manifest, START_MS } from './support.js';

const REPLICAS = 'spec replicas';
const ENV = 'spec template spec containers k:{"name":"web"} env k:{"name":"URL"} value';
const IMAGE = 'spec template spec containers k:{"name":"web"} image';
const OWNED = { ownerReferences: [{ kind: 'ReplicaSet', name: 'web-1', controller: true }] };

function web({ replicas = 2, image = 'web:1', url = 'a', generation = 1, annotations = {} } = {}) {
  const template = {
    metadata: { annotations },
    spec: { containers: [{ name: 'web', image, env: [{ name: 'URL', value: url }] }] },
  };
  return manifest('Deployment', 'web', { spec: { replicas, template }, status: {} }, { generation });
}

const settings = (data: object, metadata?: object) => manifest('ConfigMap', 'settings', { data }, metadata);
const node = (spec: object, metadata?: object) => manifest('Node', 'a', { spec, status: {} }, metadata);

describe('the author', () => {
  test('is the owner of the field, though another manager is newer', async () => {
    const desk = new Desk();
    const status = manager('kube-controller-manager', 1, 'status');
    desk.list(web(), [manager('helm', 0, REPLICAS, ENV, IMAGE), status]);
    desk.write(web({ replicas: 5 }), [manager('helm', 0, ENV, IMAGE), manager('kubectl', undefined, REPLICAS), status]);
    desk.write(web({ replicas: 6 }), [manager('helm', 0, ENV, IMAGE), manager('kubectl', undefined, REPLICAS), status]);
    expect(await desk.edits()).toEqual(['web: scaled 2 → 5 [kubectl]', 'web: scaled 5 → 6 [kubectl]']);
  });

  test('of a removal is nobody, unless an apply moved its time', async () => {
    const desk = new Desk();
    desk.list(settings({ a: '1', b: '2', c: '3' }), [manager('helm', 0, 'data a', 'data b', 'data c')]);
    desk.write(settings({ a: '1', b: '2' }), [manager('helm', 0, 'data a', 'data b')]);
    desk.write(settings({ a: '1' }), [manager('helm', 3, 'data a')]);
    expect(await desk.edits()).toEqual(['settings: key c removed []', 'settings: key b removed [helm]']);
  });

  test('is nobody where an export of 0.1.0 names a bystander', async () => {
    const desk = new Desk();
    for (const object of [web(), node({ unschedulable: true })]) desk.list(object);
    desk.write(web({ image: 'web:2' }), [], { exported: true, actor: 'kube-controller-manager' });
    desk.write(node({}), [], { exported: true, actor: 'kubelet' });
    expect(await desk.edits()).toEqual(['web: image web:1 → web:2 []', 'a: uncordoned []']);
  });

  test('is nobody where a list shows the work of two', async () => {
    const desk = new Desk();
    desk.list(web(), [manager('helm', 0, REPLICAS, IMAGE)]);
    desk.list(web({ replicas: 3, image: 'web:2' }), [
      manager('helm', 1, IMAGE),
      manager('kubectl', undefined, REPLICAS),
    ]);
    expect(await desk.edits()).toEqual([
      'web: replicas 2 → 3, image web:1 → web:2 (seen late: it happened earlier) []',
    ]);
  });
});

describe('a gesture is named', () => {
  test('an autoscaler, a restart and a rollback of a hidden value', async () => {
    const desk = new Desk();
    desk.list(web());
    desk.write(web({ replicas: 4 }), [manager('kube-controller-manager', undefined, REPLICAS)]);
    for (const url of ['b', 'c', 'b']) desk.write(web({ replicas: 4, url }));
    desk.write(web({ replicas: 4, url: 'b', annotations: { 'kubectl.kubernetes.io/restartedAt': 'now' } }));
    const gestures = ['autoscale', undefined, undefined, 'rollback', 'restart'];
    expect((await desk.history()).editsIn('shop').map(({ gesture }) => gesture)).toEqual(gestures);
    expect((await historyOfLines(exportOf(desk.log))).editsIn('shop').map(({ gesture }) => gesture)).toEqual(gestures);
  });

  test('the removal of a node by an autoscaler', async () => {
    const desk = new Desk();
    const leaving = node({ taints: [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' }] });
    desk.list(node({}));
    for (const type of ['MODIFIED', 'DELETED']) desk.write(leaving, [], { type });
    expect(await desk.edits()).toEqual(['a: removed by an autoscaler []']);
  });

  test('a rollback to a ReplicaSet from before the record, but not a ReplicaSet that outran its edit', async () => {
    const desk = new Desk();
    const set = (image: string) =>
      manifest(
        'ReplicaSet',
        image,
        { spec: web({ image }).spec },
        { ownerReferences: [{ kind: 'Deployment', name: 'web', uid: 'Deployment-web', controller: true }] },
      );
    desk.list(web());
    desk.list(set('web:0'));
    desk.write(set('web:2'));
    for (const image of ['web:2', 'web:0']) desk.write(web({ image }));
    expect(await desk.edits()).toEqual(['web: image web:1 → web:2 []', 'web: rolled back: image web:2 → web:0 []']);
  });
});

describe('what is no edit', () => {
  test("a node's conditions, their taints and its agents' notes; but a cordon and a taint are", async () => {
    const desk = new Desk();
    const unreachable = ['NoSchedule', 'NoExecute'].map((effect) => ({
      key: 'node.kubernetes.io/unreachable',
      effect,
    }));
    desk.write(node({}), [manager('kubelet', 0, 'spec')]);
    desk.write(node({ taints: unreachable }));
    desk.write(node({}, { annotations: { 'projectcalico.org/IPv4Address': '10.0.0.1' } }));
    desk.write(node({}));
    desk.write(node({ unschedulable: true, taints: unreachable }));
    desk.write(node({ taints: [{ key: 'gpu', value: 'yes', effect: 'NoSchedule' }] }));
    expect(await desk.edits()).toEqual(['a: cordoned []', 'a: uncordoned, taint gpu added []']);
  });

  test('what is done to an owned object, unless a person did it', async () => {
    const desk = new Desk();
    const creator = manager('kube-controller-manager', 0, 'spec');
    const pod = (labels: object) => manifest('Pod', 'web-1-x', {}, { ...OWNED, labels });
    desk.write(pod({ app: 'web' }), [creator]);
    desk.write(pod({ app: 'debug' }), [creator, manager('kubectl-label', 2, 'metadata labels app')]);
    desk.write(pod({ app: 'debug' }), [], { type: 'DELETED' });
    desk.write(pod({}), [creator]);
    desk.write(pod({}), [], { type: 'DELETED', user: 'dana' });
    expect(await desk.edits()).toEqual(['web-1-x: label app web → debug [kubectl-label]', 'web-1-x: deleted [dana]']);
  });

  test('what a list brings, unless it was created while its kind was recorded', async () => {
    const desk = new Desk();
    const created = (kind: string, name: string) =>
      manifest(kind, name, {}, { creationTimestamp: new Date(START_MS + 30_000).toISOString() });
    desk.list(settings({}));
    desk.nowMs += 60_000;
    for (const object of [created('ConfigMap', 'new'), created('Role', 'one'), created('Role', 'two')])
      desk.list(object);
    expect(await desk.edits()).toEqual(['new: created (seen late: it happened earlier) []']);
  });

  test("a leader's renewal, which is not even recorded", async () => {
    const desk = new Desk();
    const outcomes = ['1', '2'].map((renewTime) =>
      desk.list(settings({}, { annotations: { 'control-plane.alpha.kubernetes.io/leader': renewTime } })),
    );
    expect(outcomes).toEqual(['recorded', 'noise']);
  });
});

describe('after a restart', () => {
  test('a hidden value may have changed, and the next change is certain', async () => {
    const desk = new Desk();
    desk.list(settings({ a: '1', b: '1' }));
    await desk.restart();
    desk.write(settings({ a: '2', b: '1' }));
    desk.write(settings({ a: '2', b: '2' }));
    const edits = ['settings: a hidden value in data may have changed []', 'settings: key b changed (value hidden) []'];
    expect(await desk.edits()).toEqual(edits);
    expect((await historyOfLines(exportOf(desk.log))).editsIn('shop')).toEqual((await desk.history()).editsIn('shop'));
  });

  test('neither a status, a scale nor other choices raise that doubt', async () => {
    const desk = new Desk();
    const helm = manager('helm', 0, ENV);
    desk.list(web(), [helm]);
    await desk.restart();
    desk.write({ ...web(), status: { readyReplicas: 2 } }, [helm]);
    await desk.restart();
    desk.write(web({ replicas: 3, generation: 2 }), [helm, manager('kubectl', undefined, REPLICAS)]);
    await desk.restart();
    desk.write(web({ replicas: 0, generation: 3 }), [helm]);
    await desk.restart({ keepLiterals: true });
    desk.list(web({ replicas: 0, generation: 3 }), [helm]);
    expect(await desk.edits()).toEqual(['web: scaled 2 → 3 [kubectl]', 'web: scaled 3 → 0 []']);
  });
});

describe('a request names the user', () => {
  const subject = { kind: 'Deployment', namespace: 'shop', name: 'web' };
  const ask = (desk: Desk, user: string, atMs: number, more = {}) =>
    desk.recorder.note(desk.nowMs, { type: 'REQUEST', subject, user, verb: 'update', atMs, ...more });
  const users = async (desk: Desk) => (await desk.history()).editsOf(subject).map(({ user }) => user);

  test('whichever comes first, by version or by time, and never from the future', async () => {
    const desk = new Desk();
    desk.list(web());
    ask(desk, 'ann', desk.nowMs + 60_000, { resourceVersion: '2' });
    for (const replicas of [3, 4, 5]) desk.write(web({ replicas }));
    ask(desk, 'bob', desk.nowMs - 1020);
    expect(await users(desk)).toEqual(['ann', 'bob', undefined]);
    const history = await desk.history();
    expect(history.at(history.position.sequence - 1).editsOf(subject)[1]!.user).toBeUndefined();
    expect((await historyOfLines(exportOf(desk.log))).editsOf(subject)).toEqual(history.editsOf(subject));
  });

  test("and shows that a controller's pod was deleted by hand", async () => {
    const desk = new Desk();
    for (const [name, user] of [
      ['a', 'dana'],
      ['b', 'system:serviceaccount:kube-system:replicaset-controller'],
    ] as const) {
      for (const type of ['ADDED', 'DELETED']) desk.write(manifest('Pod', name, {}, OWNED), [], { type });
      ask(desk, user, desk.nowMs, { verb: 'delete', subject: { kind: 'Pod', namespace: 'shop', name } });
    }
    expect(await desk.edits()).toEqual(['a: deleted [dana]']);
  });

  test('but not where two fit', async () => {
    const desk = new Desk();
    desk.list(web());
    desk.write(web({ replicas: 3 }));
    for (const user of ['ann', 'bob']) ask(desk, user, desk.nowMs);
    expect(await users(desk)).toEqual([undefined]);
  });
});
