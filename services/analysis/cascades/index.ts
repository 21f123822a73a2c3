export { beganMs } from './aftermath.js';
export { type Culprit, culpritOf } from './culprit.js';
export type { Episode } from './episodes.js';
export * from './eviction-cascade.js';
export * from './find.js';
export { siblingNodeOf } from './links.js';
export * from './parts.js';
export { cascadeTitle, lowered, spellEnding, spellOnset } from './wording.js';
