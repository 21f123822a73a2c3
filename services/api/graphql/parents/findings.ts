import type { Finding } from '../../../analysis/index.js';

export type FindingParent = Finding;
