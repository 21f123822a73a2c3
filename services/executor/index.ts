export type { CompletedMove, Surroundings } from './execution.js';
export { setGuardTaint } from './guard-taint.js';
export { type Identity, requireSameCluster } from './identity.js';
export { PLANNING_KINDS, readCluster, USAGE_KINDS } from './live-cluster.js';
export { Patience } from './patience.js';
export { PersistentClient } from './persistent-client.js';
export { NO_PROGRESS, type Planner, type Progress, pursue } from './pursuit.js';
export { leftoversIn } from './run-marks.js';
export { TemporaryChanges } from './temporary-changes.js';
