export { type Diagnosis, diagnosePod, type PodHealth, podHealth } from './pod-health.js';
export { podRestarts, podStatus } from './pod-status.js';
