import { isMinorKind, type KindInfo } from '../../kube/index.js';

export interface Outage {
  readonly sinceMs: number;
  readonly reason: string;
  /** Changes were lost or held up, so it is a gap however short it is. */
  readonly isCertain: boolean;
}

/** What is known of the flow of one kind into the log, from the cluster or from one namespace. It outlives connections. */
export class Feed {
  readonly name: string;
  /** The name of its resume version. */
  readonly key: string;
  /** Without it there is no twin. */
  readonly isRequired: boolean;
  readonly isPolled: boolean;
  readonly isMinor: boolean;

  /** Absent while changes flow. */
  outage?: Outage;
  /** Why it is not covered. */
  absence?: string;
  /** By `performance.now()`, for a kind that appeared while the twin ran. */
  definedAtMs: number = -Infinity;
  /** A new connection is being tried for it, and the result is not in yet. */
  isRecovering: boolean = true;
  isCovered: boolean = false;
  hasOpenWatch: boolean = false;
  /** Answers rest on it, so its absence is a gap. Otherwise it is merely left out. */
  isExpected: boolean = false;
  /** Up to this time, every change is known to have arrived. */
  provenMs: number = 0;
  /** Watches in a row that stayed open and said nothing. */
  stalls: number = 0;
  /** Where the server stood when the feed set out to resume: reaching it ends the backlog. */
  targetVersion?: string;

  constructor(
    public kind: KindInfo,
    readonly namespace?: string,
  ) {
    this.name = kind.kind;
    this.key = namespace === undefined ? this.name : `${this.name} ${namespace}`;
    this.isMinor = isMinorKind(this.name);
    this.isRequired = this.name === 'Node' || this.name === 'Pod';
    this.isPolled = !this.isMinor && kind.apiVersion.startsWith('metrics.k8s.io/');
  }

  get isFlowing(): boolean {
    return this.isCovered && !this.outage && !this.isRecovering;
  }

  /** Its objects are in the log now. What kept it out before was no gap, as nothing rested on it. */
  listed(version: string, startedMs: number): void {
    if (!this.isExpected) this.outage = undefined;
    this.isExpected = true;
    this.targetVersion = version;
    this.provenMs = startedMs;
  }

  flow(): void {
    this.absence = undefined;
    this.outage = undefined;
    this.isRecovering = false;
    this.isCovered = true;
    this.isExpected = true;
  }

  /** An outage that is under way keeps its start, and takes the newer reason. */
  interrupt({ sinceMs, reason, isCertain }: Outage): void {
    this.outage = {
      sinceMs: Math.min(sinceMs, this.outage?.sinceMs ?? Infinity),
      reason,
      isCertain: isCertain || this.outage?.isCertain === true,
    };
  }
}
