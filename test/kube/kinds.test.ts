import { expect, test } from 'vitest';
import { treatmentOf } from '../../services/ingester/index.js';
import {
  desiredOf,
  findWorkload,
  guessedKindInfo,
  kindInfo,
  ownerChain,
  podsOf,
  resolveKind,
} from '../../services/kube/index.js';
import { Desk, manifest } from '../edits/support.js';

const KNATIVE = 'serving.knative.dev/v1';
const under = (apiVersion: string, kind: string) => ({
  ownerReferences: [{ apiVersion, kind, name: 'web', controller: true }],
});

const desk = new Desk();
const names = { kind: 'Service', plural: 'services', shortNames: ['ksvc'] };
for (const object of [
  manifest('CustomResourceDefinition', 'services.serving.knative.dev', {
    spec: { group: 'serving.knative.dev', names, versions: [{ name: 'v1' }] },
  }),
  manifest('Service', 'web', { spec: { selector: { app: 'web' } } }),
  manifest('Service', 'web', { apiVersion: KNATIVE }, { uid: 'knative' }),
  manifest('Revision', 'web', { apiVersion: KNATIVE }, under(KNATIVE, 'Service')),
  manifest('Deployment', 'web', { spec: { replicas: 3 } }, under(KNATIVE, 'Revision')),
  manifest('Pod', 'web-1', {}, under('apps/v1', 'Deployment')),
  manifest('Policy', 'a', { apiVersion: 'one.example/v1' }),
  manifest('Policy', 'a', { apiVersion: 'two.example/v1' }, { namespace: undefined }),
])
  desk.list(object);
const history = await desk.history();
const { state } = history;

test("Knative's Service is not a Service", () => {
  expect(state.list('Service').map(({ uid }) => uid)).toEqual(['Service-web']);
  expect(history.manifestOf(state.get('Service.serving.knative.dev', 'shop', 'web')!)).toMatchObject({
    kind: 'Service',
    apiVersion: KNATIVE,
  });
});

test('owners chain through custom resources, up and down', () => {
  const chain = ownerChain(state, state.pod('shop', 'web-1')!);
  expect(chain.map(({ kind }) => kind)).toEqual([
    'Deployment',
    'Revision.serving.knative.dev',
    'Service.serving.knative.dev',
  ]);
  const top = findWorkload(state, 'shop', 'ksvc/web')!;
  expect([top, podsOf(state, top).length, desiredOf(state, top)]).toEqual([chain[2], 1, 3]);
});

test.each([
  ['services', 'Service'],
  ['deployments.v1.apps', 'Deployment'],
  ['netpol', 'NetworkPolicy'],
  ['ksvc', 'Service.serving.knative.dev'],
  ['services.serving', 'Service.serving.knative.dev'],
  ['revisions', 'Revision.serving.knative.dev'],
  ['policies.two.example', 'Policy.two.example'],
  ['deployments.example.com', undefined],
])('%s is %s', (spelling, kind) => {
  expect(resolveKind(history, spelling)?.kind).toBe(kind);
});

test('a spelling that fits two custom kinds is refused', () => {
  expect(() => resolveKind(history, 'policy')).toThrow('Policy.one.example, Policy.two.example');
});

test.each([
  [{}, 'Pod Policy.one.example'],
  [{ kinds: ['po', 'ep', 'secrets'] }, 'Pod Endpoints'],
  [{ kinds: ['*', 'policyreports'], skipKinds: ['*.one.example'] }, 'Pod PolicyReport.wgpolicyk8s.io'],
  [{ secretNames: true }, 'Pod Secret Policy.one.example'],
])('%j records %s', (choices, recorded) => {
  const kinds = ['Pod', 'Endpoints', 'Secret', 'Policy.one.example', 'PolicyReport.wgpolicyk8s.io'];
  expect(kinds.filter((kind) => treatmentOf(kindInfo(kind) ?? guessedKindInfo(kind), choices).recorded).join(' ')).toBe(
    recorded,
  );
});
