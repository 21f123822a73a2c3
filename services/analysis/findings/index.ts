export type { ConditionUpdate, OpenConditions } from './examination.js';
export * from './finding.js';
export { reexamine } from './fold.js';
export {
  causalChain,
  type FindingFilter,
  findingById,
  findingsAbout,
  findingsAt,
  findingsOfWorkload,
} from './queries.js';
export { traitsOf } from './reader.js';
export { SILENCE_ANNOTATION } from './silencing.js';
export * from './thresholds.js';
export { findingTransitions } from './transitions.js';
