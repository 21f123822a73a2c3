import { hash } from 'node:crypto';
import QuickLRU from 'quick-lru';
import {
  type Caller,
  type Grant,
  limitedCaller,
  Refusal,
  type Right,
  rightKey,
  type User,
  unknownToken,
  type Visitor,
} from '../api/index.js';
import type { ClusterReviews, Subject } from './cluster-reviews.js';

export interface KubeAuthOptions {
  readonly clusters: readonly Pick<ClusterReviews, 'cluster' | 'subjectOf' | 'grantOf' | 'decide'>[];
  /** How long after its last confirmation a caller goes on while the API server is away. */
  readonly graceMs: number;
  readonly onAway: (cluster: string, error: unknown) => void;
}

/** Past this age an answer is renewed beside the request. */
const RENEW_MS = 20_000;
/** Past this the request waits. With the 10 s for which an API server remembers a token, it stays within a minute. */
const STALE_MS = 40_000;
/** A refusal is kept for less, so that a new binding soon works. */
const REFUSAL_MS = 5000;
/** An API server that failed this recently is not waited for again. */
const AWAY_MS = 10_000;
const MOST_CALLERS = 5000;

interface Verdict {
  readonly subject?: Subject;
  readonly grant?: Grant;
  /** When the cluster was asked. */
  readonly atMs: number;
}

/** What one cluster last said of one caller. */
class Standing {
  private verdict: Verdict | undefined;
  private renewal: Promise<void> | undefined;
  private failedAtMs = -Infinity;
  private readonly rights = new Map<string, Right>();

  constructor(
    readonly reviews: KubeAuthOptions['clusters'][number],
    private readonly options: KubeAuthOptions,
  ) {}

  /** Undefined if the cluster cannot be asked, and did not answer recently either. */
  async current(who: string | User): Promise<Verdict | undefined> {
    const [renewMs, staleMs] = this.verdict?.grant ? [RENEW_MS, STALE_MS] : [REFUSAL_MS, REFUSAL_MS];
    const sinceFailureMs = performance.now() - this.failedAtMs;
    if (this.ageMs >= renewMs && sinceFailureMs >= REFUSAL_MS) this.renewal ??= this.renew(who);
    if (this.ageMs >= staleMs && sinceFailureMs >= AWAY_MS) await this.renewal;
    const hasFailed = this.failedAtMs > (this.verdict?.atMs ?? -Infinity);
    return !hasFailed || this.ageMs < Math.max(staleMs, this.options.graceMs) ? this.verdict : undefined;
  }

  async decide(rights: readonly Right[]): Promise<boolean> {
    const { subject } = this.verdict ?? {};
    if (!subject || rights.length === 0 || performance.now() - this.failedAtMs < AWAY_MS) return false;
    const decided = await this.reviews.decide(subject, rights).catch((error) => this.noteFailure(error));
    const { verdict } = this;
    if (!decided || !verdict?.grant?.rights) return false;
    for (const right of rights) this.rights.set(rightKey(right), right);
    this.verdict = { ...verdict, grant: { ...verdict.grant, rights: { ...verdict.grant.rights, ...decided } } };
    return true;
  }

  private get ageMs(): number {
    return performance.now() - (this.verdict?.atMs ?? -Infinity);
  }

  private async renew(who: string | User): Promise<void> {
    const atMs = performance.now();
    try {
      const subject = await this.reviews.subjectOf(who);
      const grant = subject && (await this.reviews.grantOf(subject, [...this.rights.values()]));
      this.verdict = { subject, grant, atMs };
      this.failedAtMs = -Infinity;
    } catch (error) {
      this.noteFailure(error);
    } finally {
      this.renewal = undefined;
    }
  }

  private noteFailure(error: unknown): undefined {
    this.failedAtMs = performance.now();
    this.options.onAway(this.reviews.cluster, error);
    return undefined;
  }
}

function callerFrom(verdicts: readonly (Verdict | undefined)[]): Caller | Refusal {
  const name = (verdicts.find((verdict) => verdict?.grant) ?? verdicts.find((verdict) => verdict?.subject))?.subject
    ?.user;
  const grants = verdicts.flatMap((verdict) => verdict?.grant ?? []);
  if (name !== undefined && grants.length > 0) return limitedCaller(name, grants);
  if (verdicts.includes(undefined))
    return new Refusal('BUSY', "The twin cannot ask the cluster's API server about you. Its log says why.", name);
  if (name === undefined) return unknownToken();
  return new Refusal('FORBIDDEN', `${name} may list pods in no namespace, and so may read nothing here.`, name);
}

/** `--kube-auth`: a caller may read what the watched clusters let it. No token is kept beyond its requests. */
export function kubeReviewer(options: KubeAuthOptions): (who: string | User) => Visitor {
  // Apart, so that a flood of bad tokens cannot push out the callers who must outlast an outage.
  const admitted = new QuickLRU<string, readonly Standing[]>({ maxSize: MOST_CALLERS });
  const others = new QuickLRU<string, readonly Standing[]>({ maxSize: MOST_CALLERS });
  return (who) => {
    const key = hash('sha256', JSON.stringify(who));
    const standings =
      admitted.get(key) ?? others.get(key) ?? options.clusters.map((reviews) => new Standing(reviews, options));
    others.set(key, standings);
    return {
      async caller(): Promise<Caller> {
        const caller = callerFrom(await Promise.all(standings.map((standing) => standing.current(who))));
        if (caller instanceof Refusal) throw caller;
        admitted.set(key, standings);
        return caller;
      },
      async decide(rights: readonly Right[]): Promise<boolean> {
        const about = ({ reviews }: Standing): Right[] => rights.filter(({ cluster }) => cluster === reviews.cluster);
        return (await Promise.all(standings.map((standing) => standing.decide(about(standing))))).includes(true);
      },
    };
  };
}
