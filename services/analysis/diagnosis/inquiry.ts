import {
  type ClusterState,
  type Edit,
  type History,
  type KubeEvent,
  keyOf,
  type Model,
  type ModelOf,
  type Ref,
  scopes,
} from '../../kube/index.js';
import { recalled } from '../disruptions/recall.js';
import { happenedAtMs } from '../health/node-doubt.js';
import { titleOf } from '../words.js';
import { type Assessment, assessed, PATIENCE_MS, type Verdict } from './assessment.js';

export type Comparison = (subject: Ref, model: Model | undefined, inquiry: Inquiry) => Assessment;

/** Bounds the search for an edit of an object that nothing leads to any more. */
const MOST_EDITS_SEARCHED = 300;

interface Search {
  readonly since: number;
  readonly namespace: string | undefined;
  readonly kind?: string;
}

// Each finding and each diagnosis has an inquiry of its own, and those of one namespace search the same edits.
const latestEdits = recalled(JSON.stringify, (history, { since, namespace }: Search): readonly Edit[] =>
  history.editsIn(namespace, { after: since, newestFirst: true, limit: MOST_EDITS_SEARCHED }),
);

const versionsAroundEdits = recalled(JSON.stringify, (history, { since, namespace, kind }: Search): readonly Model[] =>
  latestEdits(history, { since, namespace })
    .filter(({ subject }) => subject.kind === kind)
    .flatMap(({ sequence }) => {
      const { model, before } = history.change(sequence) ?? {};
      return [model ?? [], before ?? []].flat();
    }),
);

/** One question: the history that it reads, and what it has found so far. */
export class Inquiry {
  readonly state: ClusterState;
  readonly nowMs: number;
  private readonly found = new Map<string, Assessment | undefined>();

  /** `since` is the sequence behind which it does not look for objects that have gone or changed. */
  constructor(
    readonly history: History,
    private readonly comparison: Comparison,
    readonly since: number = 0,
  ) {
    this.state = history.state;
    this.nowMs = history.position.timeMs;
  }

  assess(subject: Ref): Assessment {
    const key = keyOf(subject);
    // Dependencies can form a circle, as when a webhook refuses its own pods.
    if (this.found.has(key))
      return (
        this.found.get(key) ??
        assessed({ ...subject, ...this.history.position }, 'UNKNOWN', `${titleOf(subject)} depends on itself`)
      );
    this.found.set(key, undefined);
    const assessment = this.comparison(subject, this.get(subject), this);
    this.found.set(key, assessment);
    return assessment;
  }

  /** As `assess`, of one version of an object that may have been deleted since. */
  compare(model: Model): Assessment {
    return this.comparison(model, model, this);
  }

  get(ref: Ref): Model | undefined {
    return this.state.get(ref.kind, ref.namespace, ref.name);
  }

  /** The record shows that it does not exist. */
  isMissing(ref: Ref): boolean {
    return !this.get(ref) && (this.state.covers(ref.kind) || this.history.lastSeen(ref) !== undefined);
  }

  /** The latest edits of a namespace, or else of the whole cluster, newest first. */
  editsIn(namespace: string | undefined): readonly Edit[] {
    return latestEdits(this.history, { since: this.since, namespace });
  }

  /** Objects of a kind as they were on either side of their latest edits, so deleted ones too. */
  editedVersions<Kind extends string>(kind: Kind, namespace: string | undefined): readonly ModelOf<Kind>[] {
    return versionsAroundEdits(this.history, { since: this.since, namespace, kind }) as readonly ModelOf<Kind>[];
  }

  /** The Events about an object and not about an earlier namesake, newest first. */
  eventsAbout(model: Ref & { readonly uid: string }): KubeEvent[] {
    return this.state
      .members(scopes.eventsAbout(model))
      .filter(({ aboutUid = model.uid }) => aboutUid === model.uid)
      .sort((a, b) => happenedAtMs(b) - happenedAtMs(a) || b.sequence - a.sequence);
  }

  warningsAbout(model: Ref & { readonly uid: string }): KubeEvent[] {
    return this.eventsAbout(model).filter(({ warning }) => warning);
  }

  /** Of something that has waited since then with no sign of failure. */
  verdictOnWaiting(sinceMs: number, patienceMs: number = PATIENCE_MS): Verdict {
    return this.nowMs - sinceMs < patienceMs ? 'CHANGING' : 'FAILING';
  }
}
