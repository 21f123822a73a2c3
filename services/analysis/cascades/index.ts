export { beganMs } from './aftermath.js';
export { type Culprit, culpritOf } from './culprit.js';
export { type Episode, episodeOf } from './episodes.js';
export * from './eviction-cascade.js';
export * from './find.js';
export { rootOf, siblingNodeOf } from './links.js';
export * from './parts.js';
export { cascadeTitle, lowered, spellEnding, spellOnset } from './wording.js';
