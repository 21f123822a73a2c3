import { countOf } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { print } from '../output.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { THRESHOLDS } from '../settings/thresholds.js';
import { storedClusters } from '../stored-clusters.js';

const command: Command = defineCommand({
  description:
    'Drop the history tables and make them again from the log. Answers and ids stay the same. Stop the server first.',
  options: { data: DATA, cluster: CLUSTER, thresholds: THRESHOLDS },
  examples: { 'Rebuild every cluster in a folder': 'twin rebuild --data twin-data' },
  async run({ options: { data, cluster, thresholds } }): Promise<void> {
    const { DamagedLogError, DataFolder } = await import('../../log/index.js');
    const { Projector } = await import('../../projector/index.js');
    const clusters = storedClusters(DataFolder.forReading(data), cluster);
    const folder = DataFolder.forWriting(data);
    try {
      for (const name of clusters) {
        const log = folder.readLog(name);
        // A history that still answers is worth more than half a new one.
        const [problem] = log.problems();
        if (problem) throw new DamagedLogError(folder.logPath(name), problem);
        const projector = Projector.open({ path: folder.historyPath(name), cluster: name, log, thresholds });
        try {
          await print(`${name}: rebuilt from ${countOf(projector.rebuild(), 'record')}.`);
        } finally {
          projector.close();
          log.close();
        }
      }
    } finally {
      folder.close();
    }
  },
});

export default command;
