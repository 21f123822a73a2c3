import { type Change, type History, type Pod, scopes } from '../../kube/index.js';
import { Sandbox, type SchedulerProfiles } from '../../simulator/index.js';

const FIRST_STRETCH = 2000;
/** Past this many records, reading a state afresh is cheaper than undoing each change. */
const LONGEST_REWIND = 20_000;
const KINDS_THE_SCHEDULER_READS: readonly string[] = [
  'Node',
  'Namespace',
  'Service',
  'PersistentVolume',
  'PersistentVolumeClaim',
];

/** One that a list revealed is left out: the moment before it is unknown. */
export function isBinding({ before, model, listed }: Change<Pod>): boolean {
  return !listed && before !== undefined && before.nodeName === undefined && model.nodeName !== undefined;
}

/** Newest first. It looks back in stretches that double, so that a long past costs nothing when the present is busy. */
export function newestBindings(history: History, count: number, since: number = 0): Change<Pod>[] {
  const floor = Math.max(since, history.start.sequence);
  let found: Change<Pod>[] = [];
  let upTo = history.position.sequence;
  for (let stretch = FIRST_STRETCH; upTo > floor && found.length < count; stretch *= 2) {
    const after = Math.max(upTo - stretch, floor);
    const changes = history.changesIn([scopes.podsOn(undefined)], { after, upTo, newestFirst: true });
    found = found.concat(changes.filter(isBinding));
    upTo = after;
  }
  return found.slice(0, count);
}

export function undoChange(sandbox: Sandbox, { type, model, before }: Change): void {
  if (type === 'ADDED') sandbox.remove(model);
  else sandbox.put(before ?? model);
}

/** Takes one sandbox back through the log, so that many past moments cost one reading of the cluster. */
export class Rewinder {
  private sandbox: Sandbox | undefined;
  private sequence: number;

  constructor(
    private readonly history: History,
    private readonly profiles: SchedulerProfiles,
  ) {
    this.sequence = history.position.sequence;
  }

  /** Each call must name an earlier position than the last. */
  backTo(sequence: number): Sandbox {
    const from = this.sequence;
    this.sequence = sequence;
    if (from - sequence > LONGEST_REWIND) {
      this.sandbox = new Sandbox(this.history.at(sequence).state, this.profiles);
      return this.sandbox;
    }
    this.sandbox ??= new Sandbox(this.history.state, this.profiles);
    for (let at = from; at > sequence; at--) {
      const change = this.history.change(at);
      if (change && matters(change)) undoChange(this.sandbox, change);
    }
    return this.sandbox;
  }
}

/** A controller matters for its selector, which never changes. */
function matters({ type, model }: Change): boolean {
  if (model.kind === 'Pod' || KINDS_THE_SCHEDULER_READS.includes(model.kind)) return true;
  return type === 'DELETED' && 'selector' in model;
}
