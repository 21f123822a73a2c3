export { antiAffinity, HOST, preferredAntiAffinity, spreadConstraint, ZONE } from './manifests.js';
export type { ScriptedNode } from './node.js';
export type { ScriptedPod } from './pod.js';
export { Script } from './script.js';
export type { ScriptedWorkload } from './workload.js';
