export type { Verdict } from './assessment.js';
export type { Suspect } from './blame.js';
export { type Diagnosis, diagnose, diagnosesIn } from './diagnose.js';
export { type Explanation as CauseOfState, explain, reasonsOf } from './explain.js';
export { findSubject } from './subjects.js';
