export { isOfAnotherVersion, progressAt } from './history-files.js';
export { HistoryReader, OtherVersionError } from './history-reader.js';
export * from './interim.js';
export * from './projector.js';
export * from './recorded-history.js';
export * from './renewal.js';
export * from './retention.js';
export { ThreadedProjector } from './threaded-projector.js';
export * from './verify.js';
