import type { LogWriter } from '../../log/index.js';
import type { RecorderOptions } from '../record/recorder.js';
import { lineOf } from './interchange.js';
import { isBatchFull, Playback } from './playback.js';

/** Appends the parsed lines of one cluster's recording, all or none. Their objects are edited in place and kept. */
export function importLines(lines: Iterable<unknown>, log: LogWriter, options: RecorderOptions = {}): Promise<void> {
  return log.atomically(async () => {
    const playback = new Playback(log, options);
    for (const line of lines) {
      playback.play(lineOf(line));
      if (isBatchFull(playback)) await playback.recorder.flush();
    }
    playback.finish();
    await playback.recorder.flush();
  });
}
