export { exportLines } from './export.js';
export type { Destination } from './import/cluster-import.js';
export type { Progress } from './import/files/walk.js';
export { importLines } from './import/import-lines.js';
export { type ImportOptions, type ImportSummary, importPaths } from './import/import-paths.js';
export { readManifests } from './import/read-manifests.js';
export { type RecordingChoices, type Treatment, treatmentOf } from './record/choices.js';
export { type Listing, type Outcome, Recorder, type RecorderOptions } from './record/recorder.js';
export * from './watch/index.js';
