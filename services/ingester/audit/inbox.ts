import { type RecordingChoices, treatmentOf } from '../record/choices.js';
import type { Recorder } from '../record/recorder.js';
import type { Write } from './batch.js';
import { kindOfCall } from './call.js';

const MOST_WAITING = 20_000;
const DRAIN_EVERY_MS = 250;
const MOST_PER_DRAIN = 250;
/** Nobody edits these, and leaders renew their Leases every few seconds. */
const NEVER_EDITED: readonly string[] = ['Event', 'Lease'];

export interface Outlet {
  readonly recorder: Recorder;
  readonly appender: { submit(): unknown };
  now(): number;
  status(): { readonly caughtUp: boolean };
  warn(message: string): void;
}

/** Notes audited writes in a watched cluster's log, at a bounded rate. A note would end a list early, so it waits. */
export class Inbox {
  private readonly waiting: Write[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly outlet: Outlet,
    private readonly options: RecordingChoices & {
      readonly signal: AbortSignal;
      readonly namespaces?: readonly string[];
    },
  ) {}

  add(writes: readonly Write[]): void {
    const room = MOST_WAITING - this.waiting.length;
    if (writes.length > room)
      this.outlet.warn('Audit events come faster than they are stored: some edits get no user.');
    this.waiting.push(...writes.slice(0, room));
    if (!this.timer) this.drain();
  }

  private drain(): void {
    const { recorder, appender } = this.outlet;
    this.timer = undefined;
    if (this.waiting.length === 0 || this.options.signal.aborted) return;
    if (this.outlet.status().caughtUp && !recorder.end.inListedRun) {
      for (const write of this.waiting.splice(0, MOST_PER_DRAIN)) this.note(write);
      void appender.submit();
    }
    this.timer = setTimeout(() => this.drain(), DRAIN_EVERY_MS).unref();
  }

  private note({ call, ...write }: Write): void {
    const { recorder } = this.outlet;
    const info = kindOfCall(call, recorder.end);
    if (!info || NEVER_EDITED.includes(info.kind) || !treatmentOf(info, this.options).recorded) return;
    const { namespaces } = this.options;
    if (namespaces?.length && !namespaces.includes(call.namespace ?? '')) return;
    const subject = { kind: info.kind, namespace: info.namespaced ? call.namespace : undefined, name: call.name };
    recorder.note(this.outlet.now(), { type: 'REQUEST', subject, ...write });
  }
}
