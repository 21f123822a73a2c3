import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Script } from '../support/script/index.js';
import { why } from './support.js';

type Pick = <Item>(items: readonly Item[]) => Item | undefined;

function stage() {
  const script = new Script();
  const nodes = script.nodes('a', 'b', 'c');
  const workloads = [
    script.deployment('web', { on: ['a', 'b'] }),
    script.statefulSet('db', { on: ['b', 'c'] }),
    script.daemonSet('agent', { on: ['a', 'b', 'c'] }),
  ];
  const services = workloads.map(({ name }) => script.service(name));
  return { script: script.wait(20), nodes, workloads, services };
}

const bound = ({ script }: ReturnType<typeof stage>) => [...script.pods].filter((pod) => pod.isActive && pod.nodeName);

const MOVES: ((staged: ReturnType<typeof stage>, pick: Pick) => unknown)[] = [
  ({ workloads, nodes }, pick) => pick(workloads)!.run(pick(nodes)!.name),
  ({ workloads }, pick) => pick(workloads)!.create(),
  ({ workloads }, pick) => pick(workloads)!.create().unschedulable(),
  ({ workloads }, pick) => pick(workloads)!.scale(pick([0, 1, 2, 3, 5])!),
  ({ workloads }) => workloads[0]!.rollOut(),
  (staged, pick) => pick(bound(staged))?.terminate(),
  (staged, pick) => pick(bound(staged))?.unready(),
  (staged, pick) => pick(bound(staged))?.ready(),
  (staged, pick) => pick(bound(staged))?.crash(),
  (staged, pick) => pick(bound(staged))?.waiting(pick(['ErrImagePull', 'ContainerCreating', 'NeverHeardOf'])),
  (staged, pick) => pick(bound(staged))?.evictedByKubelet(),
  ({ script }, pick) => pick([...script.pods])?.remove(),
  ({ nodes }, pick) => pick(nodes)!.unreachable(),
  ({ nodes }, pick) => pick(nodes)!.thaw(),
  ({ services }, pick) =>
    pick(services)!.edit(({ spec }) => Object.assign(spec, { selector: { app: pick(['web', 'db', 'none']) } })),
];

const isTrue = (manifest: any, type: string) =>
  manifest.status.conditions?.some((each: any) => each.type === type && each.status === 'True') ?? false;

test('nothing that is short of what it wants is HEALTHY', async () => {
  const moves = fc.array(fc.tuple(fc.nat(MOVES.length - 1), fc.nat(59), fc.nat(59), fc.constantFrom(1, 30, 700)), {
    maxLength: 10,
  });
  const seen = new Set<string>();
  const property = fc.asyncProperty(moves, fc.boolean(), async (chosen, isSnapshot) => {
    const staged = stage();
    const { script, nodes, workloads, services } = staged;
    for (const [move, first, second, seconds] of chosen) {
      const choices = [first, second];
      MOVES[move]!(staged, (items) => items[choices.shift()! % items.length]);
      script.wait(seconds);
    }
    const history = await (isSnapshot ? script.snapshot() : script.history());
    // Counted from the manifests, with none of the twin's models.
    const isUp = (name?: string) => isTrue(nodes.find((node) => node.name === name)!.manifest, 'Ready');
    const serving = [...script.pods].filter(
      (pod) => pod.isActive && isTrue(pod.manifest, 'Ready') && isUp(pod.nodeName),
    );
    const withLabel = (app: string) => serving.filter(({ manifest }) => manifest.metadata.labels.app === app);
    const isCurrent = (pod: any, { spec }: any) =>
      pod.manifest.spec.containers[0].image === spec.template.spec.containers[0].image;
    const hasAll: [string, boolean][] = [
      ...workloads.map(({ name, manifest }): [string, boolean] => [
        `${manifest.kind}/${name}`,
        withLabel(name).filter((pod) => isCurrent(pod, manifest)).length >= Math.max(manifest.spec.replicas, 1),
      ]),
      ...services.map(({ name, manifest }): [string, boolean] => [
        `Service/${name}`,
        withLabel(manifest.spec.selector.app).length > 0,
      ]),
      ...nodes.map(({ name }): [string, boolean] => [`Node/${name}`, isUp(name)]),
      ...[...script.pods].map((pod): [string, boolean] => [`Pod/${pod.name}`, serving.includes(pod)]),
    ];
    for (const [subject, isWell] of hasAll) {
      const { verdict, summary, chain } = why(history, subject);
      seen.add(verdict);
      if (!isWell) expect(verdict, summary).not.toBe('HEALTHY');
      expect(new Set(chain.map((link) => link.summary)).size, summary).toBe(chain.length);
    }
  });
  await fc.assert(property, { numRuns: 80, seed: Number(process.env.SEED ?? 1) });
  expect([...seen]).toEqual(expect.arrayContaining(['HEALTHY', 'CHANGING', 'FAILING', 'IDLE']));
});
