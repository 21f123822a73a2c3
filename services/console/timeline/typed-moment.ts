import { DAY_MS, formatTime, InputError, isoOf, parseMoment, timeOfDayIn } from '../../kube/index.js';
import type { Session } from './session.js';

const WITHOUT_OFFSET = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?$/;

/** The times that the text may mean, the likeliest first. Like every time on the page, one without a zone is in UTC. */
function timesMeant(text: string, { timeMs, nowMs }: Session): number[] {
  const timeOfDay = timeOfDayIn(text.replace(/Z$/, ''));
  if (timeOfDay) {
    const thatDayMs = new Date(timeMs).setUTCHours(...timeOfDay, 0);
    return [thatDayMs, thatDayMs - DAY_MS, thatDayMs + DAY_MS];
  }
  const short = WITHOUT_OFFSET.exec(text);
  const moment = parseMoment(short ? `${text}${short[1] ? '' : ':00'}Z` : text, nowMs);
  return 'time' in moment ? [Date.parse(moment.time)] : [];
}

/** What `--at` takes, as the address spells it. Undefined is the newest position. Throws for a moment not on record. */
export function momentTyped(given: string, session: Session): string | undefined {
  const { record, head } = session;
  const text = given.replace(/\s*UTC$/i, '');
  if (text === '' || text === 'now') return undefined;
  const times = timesMeant(text, session);
  if (times[0] === undefined) {
    if (Number(text) <= head.sequence) return text;
    throw new InputError(`Sequence ${text} is outside the record, which ends at ${head.sequence}.`);
  }
  // The clock shows whole seconds, so the one in which the record began is part of it.
  const meantMs = times.find((each) => each > record.fromMs - 1000 && each <= record.toMs);
  if (meantMs !== undefined) return isoOf(Math.max(meantMs, record.fromMs));
  throw new InputError(
    `${formatTime(times[0])} is outside the record, which runs from ${formatTime(record.fromMs)} to ${formatTime(record.toMs)}.`,
  );
}
