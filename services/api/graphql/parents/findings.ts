import type { Diagnosis, Finding, Suspect } from '../../../analysis/index.js';
import type { RecordedView } from '../../view.js';

export type FindingParent = Finding;
export type SuspectParent = Suspect;

export interface DiagnosisParent {
  readonly view: RecordedView;
  readonly diagnosis: Diagnosis;
}
