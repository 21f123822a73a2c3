import type { SimulationSettings } from '../../api/index.js';
import type { SchedulerProfiles } from '../../simulator/index.js';
import { type Option, option, setting, type Values } from '../option.js';
import { fileText } from '../parsers.js';

async function profilesIn(path: string): Promise<SchedulerProfiles> {
  const [{ parse }, { schedulerProfilesOf }] = await Promise.all([import('yaml'), import('../../simulator/index.js')]);
  return schedulerProfilesOf(parse(await fileText(path)));
}

const SCHEDULER_PROFILE: Option<SchedulerProfiles | undefined> = setting(
  option(
    '--scheduler-profile <file>',
    "the cluster's KubeSchedulerConfiguration, where it is not the default",
    profilesIn,
  ),
);

export const SIMULATION_OPTIONS = { schedulerProfile: SCHEDULER_PROFILE } as const;

export function simulationSettingsOf({ schedulerProfile }: Values<typeof SIMULATION_OPTIONS>): SimulationSettings {
  return { profiles: schedulerProfile };
}
