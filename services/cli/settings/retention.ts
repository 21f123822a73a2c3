import { type Option, option, setting } from '../option.js';
import { bytes, duration } from '../parsers.js';

function limit(parse: (given: string) => number): (given: string) => number {
  return (given) => {
    const value = given === 'off' ? Number.POSITIVE_INFINITY : parse(given);
    if (value === 0) throw new Error('That would keep nothing. "off" turns the limit off.');
    return value;
  };
}

export const RETENTION_AGE: Option<number | undefined> = setting(
  option('--retention-age <duration>', 'keep this much history, or "off"; 30d for a watched cluster', limit(duration)),
);

export const RETENTION_SIZE: Option<number | undefined> = setting(
  option(
    '--retention-size <size>',
    'keep each cluster under this size, or "off"; 10GB for a watched one',
    limit(bytes),
  ),
);
