import { keyOf, listOf, nodeRef, type Pod, qualifiedName, type Ref, refOf, workloadName } from '../kube/index.js';
import type { Move } from '../simulator/index.js';
import type { Action } from './plan.js';

export interface Eviction {
  readonly move: Move;
  readonly successor?: Pod;
  readonly startsReplacementFirst?: boolean;
  readonly interrupts?: boolean;
  /** Nodes that must be cordoned while the replacement is placed. */
  readonly cordons?: readonly string[];
}

const MOST_STARTING_AT_ONCE = 10;

type UnnumberedAction = Omit<Action, 'wave'>;

function destinationOf({ to, alternatives }: Move): string {
  if (to === undefined) return '';
  return alternatives.length > 0 ? `, to ${to} (tied with ${listOf(alternatives)})` : `, to ${to}`;
}

/** Writes a plan's actions in order, with as few cordons and waits as keep each prediction true. */
export class Agenda {
  readonly actions: Action[] = [];
  /** The nodes that are cordoned just now only to steer. */
  steering: readonly string[] = [];
  private awaited: UnnumberedAction[] = [];
  private readonly busy = new Set<string>();

  /** Actions on nodes that may run side by side. Everything before them has come to rest by then. */
  onNodes(
    kind: 'CORDON' | 'UNCORDON' | 'MAINTAIN',
    names: readonly string[],
    describe: (name: string) => string,
  ): void {
    this.rest();
    this.wave(names.map((name) => ({ kind, subject: nodeRef(name), summary: describe(name) })));
  }

  /** Waits for pods that no action of the plan moves on. Everything before has come to rest by then. */
  onPods(kind: 'AWAIT_FINISH' | 'AWAIT_HANDOVER', pods: readonly Pod[], describe: (pod: Pod) => string): void {
    if (pods.length > 0) this.rest();
    this.wave(pods.map((pod) => ({ kind, subject: refOf(pod), awaited: pod, summary: describe(pod) })));
  }

  /**
   * `touches` names the workloads and budgets that the eviction weakens until its replacement is ready. Evictions that
   * touch nothing in common need not wait for each other. Without it, the eviction runs alone.
   */
  evict(
    { move, successor, startsReplacementFirst, interrupts, cordons = [] }: Eviction,
    touches?: readonly Ref[],
  ): void {
    const keys = touches?.map(keyOf);
    const clashes = !keys || keys.some((key) => this.busy.has(key)) || this.busy.has('');
    if (clashes || this.awaited.length >= MOST_STARTING_AT_ONCE) this.awaitAll();
    this.steer(cordons);
    const name = qualifiedName(move.pod);
    const what = startsReplacementFirst ? `Start a replacement for ${name}, then evict it` : `Evict ${name}`;
    const kind = startsReplacementFirst ? 'REPLACE_THEN_EVICT' : 'EVICT';
    const summary = `${what} from ${move.from}${destinationOf(move)}: ${move.reason}`;
    this.wave([{ kind, subject: refOf(move.pod), move, successor, interrupts, summary }]);
    for (const key of keys ?? ['']) this.busy.add(key);
  }

  /** The wait is written down when something first depends on it. */
  expect(successor: Pod, workload: Ref): void {
    const summary = `Wait until the new pod of ${workload.namespace}/${workloadName(workload)} is ready`;
    this.awaited.push({ kind: 'AWAIT_READY', subject: workload, successor, summary });
  }

  rest(): void {
    this.awaitAll();
    this.steer([]);
  }

  private awaitAll(): void {
    this.wave(this.awaited);
    this.awaited = [];
    this.busy.clear();
  }

  private steer(cordons: readonly string[]): void {
    const change = (kind: 'CORDON' | 'UNCORDON', name: string, summary: string): UnnumberedAction => ({
      kind,
      subject: nodeRef(name),
      summary,
      steers: true,
    });
    const changes = [
      ...this.steering
        .filter((name) => !cordons.includes(name))
        .map((name) => change('UNCORDON', name, `Uncordon ${name}`)),
      ...cordons
        .filter((name) => !this.steering.includes(name))
        .map((name) => change('CORDON', name, `Cordon ${name} for a moment, or the scheduler could choose it`)),
    ];
    if (changes.length > 0) this.awaitAll();
    this.wave(changes);
    this.steering = cordons;
  }

  private wave(entries: readonly UnnumberedAction[]): void {
    const wave = (this.actions.at(-1)?.wave ?? 0) + 1;
    for (const entry of entries) this.actions.push({ ...entry, wave });
  }
}
