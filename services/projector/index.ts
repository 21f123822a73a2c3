export { HistoryReader } from './history-reader.js';
export * from './projector.js';
export * from './recorded-history.js';
export * from './retention.js';
export { ThreadedProjector } from './threaded-projector.js';
export * from './verify.js';
