import { nodeRef } from '../../kube/index.js';
import type { Obstacle } from '../../simulator/index.js';
import type { Draft } from '../draft.js';
import type { Loads } from '../loads.js';
import type { Permissions } from '../plan.js';
import type { Candidate } from './candidates.js';
import { type Choice, giveUp, NO_CHOICE } from './choice.js';
import { Chooser } from './chooser.js';
import { obstacleToSurvival } from './survival.js';

/** Among this many nodes, other sets than the first that works are tried too. */
const MOST_SEARCHED_NODES = 24;
/** In nodes looked at. It is a count and not a time, so that one cluster always gets one plan. */
const MOST_EFFORT = 20_000_000;
/** What one decision of the simulated scheduler, and one step of arithmetic, count for. */
const DECISION_EFFORT = 4000;
const STEP_EFFORT = 1000;
const UNTRIED = 'the search reached its limit before it found a way to empty it';

export interface SearchTerms extends Permissions {
  readonly survive?: string;
}

/** Looks for the largest set of nodes that the arithmetic proposes and a rehearsal on the simulator bears out. */
export class Search {
  /** What holds each candidate, by name. It is complete and current only when no node can go. */
  readonly holds: Map<string, Obstacle> = new Map();
  private readonly chooser: Chooser;
  private best = NO_CHOICE;
  private ownEffort = 0;

  constructor(
    private readonly draft: Draft,
    private readonly loads: Loads,
    candidates: readonly Candidate[],
    private readonly terms: SearchTerms,
  ) {
    this.chooser = new Chooser(draft, loads, candidates, terms.survive);
  }

  run(): Choice {
    const { candidates } = this.chooser;
    for (let left = candidates; left.length > 0 && this.best === NO_CHOICE; ) {
      const proposed = this.greedily(left);
      if (proposed === NO_CHOICE) break;
      this.best = this.pared(proposed);
      left = left.filter((each) => !proposed.candidates.includes(each));
      if (this.isSpent) {
        for (const { node } of left) this.holds.set(node.name, { subject: nodeRef(node.name), reason: UNTRIED });
        break;
      }
    }
    if (candidates.length <= MOST_SEARCHED_NODES) this.branch(NO_CHOICE, candidates);
    return this.best;
  }

  private get isSpent(): boolean {
    return this.ownEffort + this.chooser.effort > MOST_EFFORT;
  }

  private widened(choice: Choice, candidate: Candidate): Choice | undefined {
    const wider = this.chooser.widened(choice, candidate);
    if ('seating' in wider) return wider;
    if (choice === NO_CHOICE) this.holds.set(candidate.node.name, wider);
    return undefined;
  }

  private greedily(candidates: readonly Candidate[]): Choice {
    return candidates.reduce((choice, candidate) => this.widened(choice, candidate) ?? choice, NO_CHOICE);
  }

  /** Leaves out nodes until the rest can be emptied. */
  private pared(proposed: Choice): Choice {
    for (let choice = proposed, tries = 0; choice !== NO_CHOICE; tries++) {
      const outcome = this.rehearse(choice, 2 ** tries);
      if ('seating' in outcome) return outcome;
      choice = this.greedily(choice.candidates.filter(({ node }) => !outcome.has(node.name)));
    }
    return NO_CHOICE;
  }

  /** Branch and bound. A set that fails is taken to fail with more nodes too. */
  private branch(choice: Choice, others: readonly Candidate[]): void {
    for (const [at, candidate] of others.entries()) {
      const size = choice.candidates.length;
      this.ownEffort += STEP_EFFORT;
      if (this.isSpent || size + this.chooser.mostBeside(choice, others.slice(at)) <= this.best.candidates.length)
        return;
      const wider = this.widened(choice, candidate);
      if (!wider) continue;
      if (size >= this.best.candidates.length) {
        const outcome = this.rehearse(wider, 1);
        if (!('seating' in outcome)) continue;
        this.best = outcome;
      }
      this.branch(wider, others.slice(at + 1));
    }
  }

  /** The choice in the manner that works, or the nodes that are held. Where no one node is at fault, the last `blamed` are. */
  private rehearse(choice: Choice, blamed: number): Choice | Set<string> {
    let holds = this.holdsOf(choice, blamed);
    if (holds.size === 0) return choice;
    if (choice.seating.size > 0 && this.chooser.candidates.length <= MOST_SEARCHED_NODES) {
      const strict = { ...choice, keepsToSeats: true };
      holds = this.holdsOf(strict, blamed);
      if (holds.size === 0) return strict;
    }
    for (const [name, hold] of holds) this.holds.set(name, hold);
    return new Set(holds.keys());
  }

  private holdsOf(choice: Choice, blamed: number): Map<string, Obstacle> {
    const { survive } = this.terms;
    this.ownEffort += (choice.seating.size + 1) * DECISION_EFFORT;
    return this.draft.trial((draft) => {
      const holds = giveUp(draft, this.loads, choice, this.terms);
      if (holds.length > 0 || survive === undefined)
        return new Map(holds.toReversed().map((hold) => [hold.nodeName, hold]));
      this.ownEffort += (draft.state.pods().length * DECISION_EFFORT) / 4;
      const obstacle = obstacleToSurvival(draft.sandbox, survive);
      return new Map(obstacle ? choice.candidates.slice(-blamed).map(({ node }) => [node.name, obstacle]) : []);
    });
  }
}
