export { diagnosePod, type PodHealth, type PodJudgement, podHealth } from './pod-health.js';
export { podRestarts, podStatus } from './pod-status.js';
