import type { Thresholds } from '../../analysis/index.js';
import { type Option, section } from '../option.js';

/** Those that are left out keep their defaults. */
export const THRESHOLDS: Option<Thresholds | undefined> = section(
  'thresholds',
  'when findings open and rise',
  async (z) => {
    const { THRESHOLDS: known } = await import('../../analysis/index.js');
    const byUnit = { seconds: z.number().min(0), share: z.number().gt(0).max(1), count: z.int().min(1) };
    const fields = Object.entries(known).map(([name, info]) => [name, byUnit[info.unit].default(info.default)]);
    return z
      .strictObject(Object.fromEntries(fields))
      .transform((given) => given as Thresholds)
      .refine(({ concentrationShare }) => concentrationShare > 0.5, {
        path: ['concentrationShare'],
        message: 'It must be above 0.5',
      });
  },
);
