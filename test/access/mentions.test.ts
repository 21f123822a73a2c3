import { expect, test } from 'vitest';
import { withoutNeighbours } from '../../services/api/access/mentions.js';
import { MOST_NAMESPACE_LABELS, namespaceSamples } from '../../services/server/namespace-findings.js';

const neighbours = {
  isGranted: (name: string) => name === 'shop',
  isNamespace: (name: string) => ['shop', 'grafana'].includes(name),
  aliasOf: () => 'hidden~abcdef012345',
};

test.each([
  ['Preempted by unseen/db-0 on node a', 'Preempted by a pod of another namespace (abcdef) on node a'],
  ['host is taken by ingress grafana/main.', 'host is taken by ingress an object of another namespace (abcdef).'],
  ['no room beside db-0_unseen(1f)', 'no room beside a pod of another namespace (abcdef)(1f)'],
])('a neighbour is taken out of "%s"', (message, narrowed) => {
  expect(withoutNeighbours(message, neighbours)).toBe(narrowed);
});

test.each([
  'Preempted by shop/db-0 on node a',
  '0/3 nodes are available',
  'Pulling image "grafana/grafana"',
  'pull of docker.io/grafana/grafana failed, as did grafana/grafana:11',
  'untolerated taint {node.kubernetes.io/unreachable: }',
])('"%s" stays as it is', (message) => {
  expect(withoutNeighbours(message, neighbours)).toBe(message);
});

test('metrics name a bounded number of namespaces, the worst first, and lose no finding', () => {
  const findingIn = (namespace: string | null, severity: any) => ({
    kind: 'OUTAGE',
    severity,
    subject: { kind: 'Pod', namespace, name: 'a' },
  });
  const findings = [
    ...Array.from({ length: 500 }, (_, n) => findingIn(`a-${n}`, 'INFO')),
    findingIn('z', 'CRITICAL'),
    findingIn(null, 'INFO'),
  ];
  const labels = namespaceSamples('prod', findings).map(([{ namespace }]) => namespace);
  expect([labels.length, new Set(labels).size]).toEqual([502, MOST_NAMESPACE_LABELS + 2]);
  expect(labels.slice(-3)).toEqual([expect.any(String), 'z', '']);
  expect(labels).toContain('(other)');
});
