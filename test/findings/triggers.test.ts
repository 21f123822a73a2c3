import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RecordedHistory } from '../../services/projector/index.js';
import { antiAffinity, Script, spreadConstraint, ZONE } from '../support/script/index.js';
import { open } from './support.js';

function stage() {
  const script = new Script();
  const nodes = ['a', 'b', 'c', 'd'].map((name, index) => script.node(name, { zone: `zone-${index % 3}` }));
  const workloads = [
    script.deployment('web', { on: ['a', 'b', 'c'], memory: '10Gi', spec: spreadConstraint('web') }),
    script.deployment('api', { on: ['a', 'b'], memory: '10Gi', spec: antiAffinity('api') }),
    script.statefulSet('db', { on: ['a', 'b'], spec: antiAffinity('db', ZONE) }),
    ...['one', 'two'].map((name) => script.deployment(name, { on: ['d'], labels: { tier: 'cache' } })),
  ];
  script.service('cache', { tier: 'cache' });
  script.budget('api', { minAvailable: 2 });
  script.pod('bare').bind('d').ready();
  script.wait(20);
  return { script, nodes, workloads };
}

type Pick = <Item>(items: readonly Item[]) => Item | undefined;
type Stage = ReturnType<typeof stage>;

const active = ({ script }: Stage) => [...script.pods].filter((pod) => pod.isActive && pod.nodeName);

const MOVES: ((stage: Stage, pick: Pick) => unknown)[] = [
  ({ workloads, nodes }, pick) => pick(workloads)!.run(pick(nodes)!.name),
  ({ workloads }, pick) => pick(workloads)!.create().unschedulable(),
  ({ script, nodes }, pick) =>
    pick([...script.pods].filter((pod) => pod.isActive && !pod.nodeName))
      ?.bind(pick(nodes)!.name)
      .ready(),
  ({ workloads }, pick) => pick(workloads)!.scale(pick([0, 1, 2, 3, 6])!),
  (stage, pick) => pick(active(stage))?.terminate(),
  ({ script }, pick) => pick([...script.pods])?.remove(),
  (stage, pick) => pick(active(stage))?.unready(),
  (stage, pick) => pick(active(stage))?.ready(),
  (stage, pick) => pick(active(stage))?.finish(),
  ({ script }, pick) =>
    pick([...script.pods].filter((pod) => pod.name === 'bare'))?.label({ app: pick(['api', 'db', 'bare'])! }),
  ({ nodes }, pick) => pick(nodes)!.cordon(),
  ({ nodes }, pick) => pick(nodes)!.uncordon(),
  ({ nodes }, pick) => pick(nodes)!.unreachable(),
  ({ nodes }, pick) => pick(nodes)!.thaw(),
  ({ nodes }, pick) => pick(nodes)!.label({ [ZONE]: `zone-${pick([0, 1, 2])}` }),
  ({ nodes }, pick) => nodes.length > 2 && nodes.splice(nodes.indexOf(pick(nodes)!), 1)[0]!.remove(),
  ({ script, nodes }) => nodes.push(script.node(script.newUid(), { zone: 'zone-0' })),
];

/** Without what only the past can tell: whether a workload, a Service or a node was ever up, how long it or a drain has waited, and which node was the fullest first. */
function standing(history: RecordedHistory) {
  const told = open(history).flatMap(({ kind, subject, summary }) => {
    if (['STALLED', 'DRAIN_HELD', 'NO_ENDPOINTS', 'NODE_FLAPPING'].includes(kind)) return [];
    if (kind === 'CONCENTRATED' && summary.includes(' in zone ')) return [];
    return `${kind === 'OUTAGE' ? 'DEGRADED' : kind} ${kind === 'IMBALANCED' ? '' : subject.name}`;
  });
  return [...new Set(told)].sort();
}

test('examining only what each change touches ends where examining everything at once does', async () => {
  const moves = fc.array(fc.tuple(fc.nat(MOVES.length - 1), fc.nat(59), fc.nat(59)), { maxLength: 25, size: 'max' });
  const property = fc.asyncProperty(moves, async (chosen) => {
    const staged = stage();
    for (const [move, ...choices] of chosen) {
      MOVES[move]!(staged, (items) => items[choices.shift()! % items.length]);
      staged.script.wait(3);
    }
    staged.script.wait(620);
    expect(standing(await staged.script.history())).toEqual(standing(await staged.script.snapshot()));
  });
  await fc.assert(property, { numRuns: 60, seed: 1 });
});
