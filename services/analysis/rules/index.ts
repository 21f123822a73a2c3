export {
  type AntiAffinityConflict,
  antiAffinityConflicts,
  antiAffinityConflictsAround,
  opponentsOf,
} from './anti-affinity.js';
export { isSpreadable, type PileUp, pileUpOf, wayOut } from './concentration.js';
export { type SpreadViolation, spreadEffectKey, spreadViolations } from './spread-constraints.js';
