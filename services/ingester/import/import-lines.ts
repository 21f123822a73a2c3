import { InputError } from '../../kube/index.js';
import type { LogWriter } from '../../log/index.js';
import type { RecorderOptions } from '../record/recorder.js';
import { REFUSALS } from './errors.js';
import { lineOf } from './interchange.js';
import { Playback } from './playback.js';

/** Appends the parsed lines of one cluster's recording, all or none. Their objects are edited in place and kept. */
export function importLines(values: Iterable<unknown>, log: LogWriter, options: RecorderOptions = {}): Promise<void> {
  return log.atomically(async () => {
    const playback = new Playback(log, options);
    let hasStarted = false;
    for (const value of values) {
      const line = lineOf(value);
      if (!hasStarted) playback.startRecording(line.timeMs);
      hasStarted = true;
      const outcome = playback.play(line);
      if (outcome === 'malformed' || outcome === 'too deep') throw new InputError(REFUSALS[outcome]);
      if (playback.isBatchFull) await playback.recorder.flush();
    }
    if (hasStarted) playback.finish();
    await playback.recorder.flush();
  });
}
