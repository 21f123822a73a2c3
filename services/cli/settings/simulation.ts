import type { SimulationSettings } from '../../api/index.js';
import type { Values } from '../option.js';

export const SIMULATION_OPTIONS = {} as const;

export function simulationSettingsOf(_options: Values<typeof SIMULATION_OPTIONS>): SimulationSettings {
  return {};
}
