export type { Verdict } from './assessment.js';
export type { Suspect } from './blame.js';
export { type Diagnosis, diagnose, diagnosesIn } from './diagnose.js';
export { explain, reasonsOf } from './explain.js';
export { findSubject } from './subjects.js';
