import { listOf } from '../kube/index.js';

/** Collects what an answer cannot be sure of, with one sentence for each cause however many objects share it. */
export class Caveats {
  private readonly subjectsByReason = new Map<string, Set<string>>();

  add(sentence: string): void {
    if (!this.subjectsByReason.has(sentence)) this.subjectsByReason.set(sentence, new Set());
  }

  addAbout(subject: string, reason: string): void {
    this.subjectsByReason.set(reason, (this.subjectsByReason.get(reason) ?? new Set<string>()).add(subject));
  }

  list(): string[] {
    return [...this.subjectsByReason].map(([reason, subjects]) =>
      subjects.size > 0 ? `${listOf([...subjects])}: ${reason}.` : reason,
    );
  }
}
