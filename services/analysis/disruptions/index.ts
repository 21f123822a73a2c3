export * from './causes.js';
export * from './lineage.js';
export * from './losses.js';
export * from './marks.js';
export * from './recall.js';
export * from './resizing.js';
export * from './signals.js';
export * from './spells.js';
export { zoneOf, zoneWitnesses } from './zone-witnesses.js';
