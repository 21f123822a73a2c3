import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { blindSpots, diagnose } from '../../services/analysis/index.js';
import { gapCaveats, type KindInfo, kindInfo, requireKind, resolveKind } from '../../services/kube/index.js';
import { cleanUp, scratchFolder, startTwin, twinOfLog } from '../support/twin.js';
import { until } from '../support/waiting.js';
import { Rig } from './rig.js';

const WIDGET = 'Widget.example.com';
const WIDGETS: KindInfo = {
  kind: WIDGET,
  apiVersion: 'example.com/v1',
  plural: 'widgetry',
  namespaced: true,
  shortNames: ['wg'],
  categories: ['all'],
};
const BUILT_IN = ['ConfigMap', 'Secret', 'Endpoints', 'StorageClass', 'CustomResourceDefinition'];

afterAll(cleanUp);

const widget = (rig: Rig, name: string, apiVersion = WIDGETS.apiVersion) =>
  rig.cluster.put({ kind: 'Widget', apiVersion, metadata: { namespace: 'shop', name } });
const widgetsIn = (rig: Rig) => rig.history.state.list(WIDGET).map(({ name }) => name);
const reasonFor = (rig: Rig, kind: string) =>
  rig.history.recording().omissions?.find((omission) => omission.kind === kind)?.reason;
const requestsFor = (rig: Rig, kind: string) => rig.server.requests.filter((request) => request.kind === kind);

async function rigWith(...custom: KindInfo[]) {
  const rig = await Rig.create();
  rig.server.kinds.push(...BUILT_IN.map((kind) => kindInfo(kind)!), ...custom);
  return rig;
}

async function watchingWidgets(options?: Parameters<Rig['start']>[0]) {
  const rig = await rigWith(WIDGETS);
  widget(rig, 'first');
  await rig.start(options);
  await rig.caughtUp();
  return rig;
}

describe('discovery', () => {
  test.each([true, false])('aggregated (%s): its kinds are recorded by the time the twin is ready', async (isNew) => {
    const rig = await rigWith(WIDGETS, { ...WIDGETS, kind: 'Pod.example.com', plural: 'pods', shortNames: [] });
    rig.server.aggregatesDiscovery = isNew;
    widget(rig, 'first');
    rig.cluster.put({ kind: 'Pod', apiVersion: 'example.com/v1', metadata: { namespace: 'shop', name: 'other' } });
    await rig.start();
    await rig.caughtUp();
    expect(widgetsIn(rig)).toEqual(['first']);
    expect(rig.history.state.list('Pod.example.com')).toHaveLength(1);
    expect(rig.history.state.pod('shop', 'other')).toBeUndefined();
    expect(requireKind(rig.history, 'wg')).toEqual(WIDGETS);
    expect(rig.history.recording().serverVersion).toEqual({ gitVersion: 'v1.34.0' });
    expect(reasonFor(rig, 'Endpoints')).toMatch(/repeats/);
    expect(reasonFor(rig, 'Secret')).toMatch(/--secret-names/);
    expect([...requestsFor(rig, 'Endpoints'), ...requestsFor(rig, 'Secret')]).toEqual([]);
    widget(rig, 'second');
    await expect.poll(() => widgetsIn(rig)).toEqual(['first', 'second']);
    expect(rig.gaps).toEqual([]);
  });

  test('follows a kind that is defined later, moves to another version, and is removed, ready throughout', async () => {
    const rig = await rigWith();
    await rig.start();
    await rig.caughtUp();
    const append = rig.log.append.bind(rig.log);
    const readiness = new Set<boolean>();
    vi.spyOn(rig.log, 'append').mockImplementation((...batch) => {
      readiness.add(rig.watch.status().caughtUp);
      return append(...batch);
    });
    const define = (...kinds: KindInfo[]) => {
      rig.server.kinds = [...rig.server.kinds.filter(({ kind }) => kind !== WIDGET), ...kinds];
      rig.cluster.put({ kind: 'CustomResourceDefinition', metadata: { name: 'widgetry.example.com' } });
    };
    widget(rig, 'first');
    define(WIDGETS);
    await until('the kind', () => rig.server.isWatched(WIDGET));
    define({ ...WIDGETS, apiVersion: 'example.com/v2' });
    await until('the new version', () => resolveKind(rig.history, 'wg')?.apiVersion === 'example.com/v2');
    widget(rig, 'second', 'example.com/v2');
    await expect.poll(() => widgetsIn(rig)).toEqual(['first', 'second']);
    define();
    await until('the kind to go', () => !rig.history.state.covers(WIDGET));
    expect(widgetsIn(rig)).toEqual([]);
    await until('its watch to close', () => !rig.server.isWatched(WIDGET));
    expect([...readiness]).toEqual([true]);
    expect(rig.gaps).toEqual([]);
  });

  test('notices at a restart that a kind has gone, but not while it only fails to name one', async () => {
    const rig = await watchingWidgets();
    await rig.stop();
    rig.server.undiscovered = [WIDGET];
    await rig.start();
    await rig.expectTruth();
    expect(widgetsIn(rig)).toEqual(['first']);
    expect(rig.gaps).toHaveLength(1);
    await rig.stop();
    rig.server.kinds.pop();
    await rig.start();
    await rig.expectTruth();
    expect(widgetsIn(rig)).toEqual([]);
  });

  test('that fails leaves the twin ready, and says so', async () => {
    const rig = await rigWith(WIDGETS);
    rig.server.fault = ({ kind }) => !kind && { status: 500 };
    await rig.start();
    await rig.caughtUp();
    expect(reasonFor(rig, '*')).toMatch(/has not told which kinds.*500/);
    rig.server.fault = () => false;
    await until('the kind', () => rig.history.state.covers(WIDGET));
  });
});

describe('a minor kind', () => {
  test.each([{ status: 503 }, 'silent' as const])(
    'whose API fails (%j) has a gap, and nothing else suffers',
    async (fault) => {
      const rig = await watchingWidgets();
      await rig.stop();
      rig.server.failingGroups = ['example.com'];
      rig.server.fault = ({ kind }) => kind === WIDGET && fault;
      await rig.start({ timing: { minorGraceMs: 500, answerMs: 3000 } });
      await rig.caughtUp();
      const openKinds = () => rig.gaps.filter(({ toMs }) => !toMs).flatMap(({ kinds }) => kinds);
      await expect.poll(openKinds, { timeout: 60_000 }).toEqual([WIDGET]);
      await until('the omission', () => reasonFor(rig, '*.example.com'));
      expect(widgetsIn(rig)).toEqual(['first']);
      expect(gapCaveats(rig.history, Date.now(), Date.now())).toEqual([]);
      const { cluster } = await (await twinOfLog(rig.log)).query('{ cluster { findings { items { kind } } } }');
      expect(cluster.findings.items).not.toContainEqual({ kind: 'BLIND' });
      rig.server.failingGroups = [];
      rig.server.fault = () => false;
      await rig.expectTruth();
    },
  );

  test('that is forbidden is logged once, across reconnections, and is recorded once it is allowed', async () => {
    const rig = await rigWith(WIDGETS);
    rig.server.fault = ({ kind }) => kind === WIDGET && { status: 403 };
    await rig.start({ timing: { minorPeriodMs: 100, restPerRequestMs: 0 } });
    await rig.caughtUp();
    await rig.server.goDown();
    await until('the loss', () => rig.warnings.some((warning) => warning.startsWith('Not watching')));
    await rig.server.comeUp();
    await until('more tries', () => requestsFor(rig, WIDGET).length > 4);
    expect(rig.warnings.filter((warning) => warning.includes(WIDGET))).toHaveLength(1);
    expect(reasonFor(rig, WIDGET)).toMatch(/not allowed/);
    rig.server.fault = () => false;
    await until('the kind', () => rig.history.state.covers(WIDGET));
    expect(rig.gaps.flatMap(({ kinds }) => kinds)).not.toContain(WIDGET);
  });

  test('among a hundred is asked for seldom, and a restart after their versions expired is one gap', async () => {
    const many = Array.from({ length: 100 }, (_, n) => ({ ...WIDGETS, kind: `W${n}.example.com`, plural: `w${n}s` }));
    const rig = await rigWith(...many);
    await rig.start();
    await rig.caughtUp();
    const watches = many.flatMap(({ kind }) => requestsFor(rig, kind).filter(({ isWatch }) => isWatch));
    const perSecond = watches.reduce((sum, { query }) => sum + 1 / Number(query.get('timeoutSeconds')), 0);
    expect(watches).toHaveLength(100);
    expect(perSecond).toBeLessThan(1);
    await rig.stop();
    rig.server.expire();
    await rig.start();
    await rig.expectTruth();
    expect(rig.gaps).toHaveLength(1);
    expect(rig.records.filter(({ type }) => type === 'COVERAGE')).toHaveLength(1);
  });
});

describe('the choice of kinds', () => {
  test('asks only for what is chosen, and for pods', async () => {
    const rig = await watchingWidgets({ kinds: ['wg', 'ep', 'deploy'], skipKinds: ['deployments.apps'] });
    const chosen = ['Endpoints', 'Pod', WIDGET];
    expect(rig.history.coverage().kinds).toEqual(chosen);
    expect(new Set(rig.server.requests.flatMap(({ kind }) => kind ?? []))).toEqual(new Set(chosen));
    expect(['Deployment', 'ConfigMap'].map((kind) => reasonFor(rig, kind)?.split(' ')[0])).toEqual([
      '--skip-kinds',
      '--kinds',
    ]);
  });

  test('comes from the configuration file too', async () => {
    const { server } = await rigWith();
    const config = join(scratchFolder(), 'twin.yaml');
    const choices = { kinds: ['cm,secrets', 'sa', 'svc'], skipKinds: ['svc'], secretNames: true };
    writeFileSync(config, JSON.stringify({ ...choices, keepLiterals: true, watchNamespaces: ['shop'] }));
    const places = ['--data', scratchFolder(), '--kubeconfig', server.kubeconfig, '--config', config];
    const twin = await startTwin(['serve', ...places]);
    const coverage = async () => (await twin.query('{ cluster { coverage { kinds namespaces } } }')).cluster.coverage;
    await expect
      .poll(coverage, { timeout: 60_000 })
      .toEqual({ kinds: ['ConfigMap', 'Pod', 'Secret'], namespaces: ['shop'] });
    await twin.stop();
  });

  test('that skips pods is refused', async () => {
    const rig = await Rig.create();
    await rig.start({ skipKinds: ['po'] });
    await expect(rig.watch.done).rejects.toThrow(/cannot do without pods/);
  });

  test("never asks for a Secret's data, at a restart either, and keeps none that comes all the same", async () => {
    const rig = await rigWith();
    const secret = (name: string) => {
      const metadata = { namespace: 'shop', name, annotations: { applied: 'hunter2' } };
      rig.cluster.put({ kind: 'Secret', metadata, data: { password: 'hunter2' } });
    };
    secret('listed');
    await rig.start({ secretNames: true });
    await rig.caughtUp();
    await rig.stop();
    secret('watched');
    await rig.start({ secretNames: true });
    await expect.poll(() => rig.history.state.list('Secret').map(({ name }) => name)).toEqual(['listed', 'watched']);
    for (const { headers } of requestsFor(rig, 'Secret'))
      expect(headers.accept).toMatch(/^[^,]*as=PartialObjectMetadata[^,]*$/);
    expect(JSON.stringify(rig.records)).not.toContain('hunter2');
  });
});

describe('some namespaces alone', () => {
  const map = (rig: Rig, namespace: string, name = 'settings') =>
    rig.cluster.put({ kind: 'ConfigMap', metadata: { namespace, name } });
  const mapsIn = (rig: Rig) => rig.history.state.list('ConfigMap').map(({ namespace, name }) => `${namespace}/${name}`);

  test('are each followed from a version of their own, and nothing else is asked for', async () => {
    const rig = await rigWith();
    for (const namespace of ['shop', 'bank', 'other']) map(rig, namespace);
    await rig.start({ namespaces: ['shop', 'bank'] });
    await rig.caughtUp();
    rig.server.stall('ConfigMap', 'bank');
    map(rig, 'bank', 'late');
    map(rig, 'shop', 'later');
    await until('the later one', () => mapsIn(rig).includes('shop/later'));
    rig.server.drop('ConfigMap');
    await expect.poll(() => mapsIn(rig).sort()).toEqual(['bank/late', 'bank/settings', 'shop/later', 'shop/settings']);
    const asked = rig.server.requests.filter(({ kind }) => kind).map(({ namespace }) => namespace);
    expect(new Set(asked)).toEqual(new Set(['shop', 'bank']));
    expect(reasonFor(rig, 'Node')).toMatch(/whole cluster/);
    expect(blindSpots(rig.history).join()).toMatch(/Nodes were not recorded.*bank and shop/);
    expect(blindSpots(rig.history, 'other').join()).toMatch(/"other" is not watched/);
    const { name } = rig.cluster.objects('Pod')[0].metadata;
    expect(diagnose(rig.history, { kind: 'Pod', namespace: 'shop', name }).verdict).toBe('HEALTHY');

    await rig.stop();
    await rig.start({ namespaces: ['shop'] });
    await rig.caughtUp();
    expect(mapsIn(rig).sort()).toEqual(['shop/later', 'shop/settings']);
  });

  test('are refused for the log of a whole cluster', async () => {
    const rig = await Rig.caughtUp();
    await rig.stop();
    const before = rig.records;
    await rig.start({ namespaces: ['shop'] });
    await expect(rig.watch.done).rejects.toThrow(/whole cluster was recorded/);
    expect(rig.records).toEqual(before);
  });
});
