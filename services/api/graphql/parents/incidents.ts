import type {
  Concentration,
  Eviction,
  EvictionCascade,
  Outage,
  SpreadHistory,
  SpreadPoint,
} from '../../../analysis/index.js';
import type { RecordedView } from '../../view.js';

export interface EvictionCascadeParent {
  readonly view: RecordedView;
  readonly cascade: EvictionCascade;
}

export interface EvictionParent {
  readonly view: RecordedView;
  readonly eviction: Eviction;
}

export type OutageParent = Outage;
export type SpreadHistoryParent = SpreadHistory;
export type SpreadPointParent = SpreadPoint;
export type ConcentrationParent = Concentration;
