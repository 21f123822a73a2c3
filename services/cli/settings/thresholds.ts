import type { Thresholds } from '../../analysis/index.js';
import { type Option, section } from '../option.js';

export const THRESHOLDS: Option<Thresholds | undefined> = section('thresholds', 'when findings open and rise', (z) =>
  z.record(z.string(), z.number()),
);
