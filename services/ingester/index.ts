export { importLines } from './import/import-lines.js';
export { type Listing, type Outcome, Recorder, type RecorderOptions } from './record/recorder.js';
export { REDACTED } from './record/redact.js';
export * from './watch/index.js';
