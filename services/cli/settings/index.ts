import { MAX_AGE } from '../fail-on.js';
import type { Option } from '../option.js';
import { OUTPUT } from '../output.js';
import * as access from './access.js';
import * as alerts from './alerts.js';
import * as core from './core.js';
import * as kafka from './kafka.js';
import * as recording from './recording.js';
import * as retention from './retention.js';
import * as serving from './serving.js';
import * as simulation from './simulation.js';
import * as thresholds from './thresholds.js';

function settingsIn(exported: unknown): Option[] {
  if (typeof exported !== 'object' || exported === null) return [];
  if (!('shape' in exported && 'read' in exported)) return Object.values(exported).flatMap(settingsIn);
  return 'key' in exported ? [exported as Option] : [];
}

/** The schema of the configuration file: every setting that a file of this folder exports, alone or in a group. */
export const SETTINGS: readonly Option[] = [
  ...new Set(
    settingsIn([core, recording, OUTPUT, MAX_AGE, serving, access, retention, thresholds, simulation, alerts, kafka]),
  ),
];
