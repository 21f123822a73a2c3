import { countOf } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { print } from '../output.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { THRESHOLDS } from '../settings/thresholds.js';
import { storedClusters } from '../stored-clusters.js';

const command: Command = defineCommand({
  description:
    'Make the history again from the log, and replace the old one once that is whole. Answers and ids stay the same. Stop the server first.',
  options: { data: DATA, cluster: CLUSTER, thresholds: THRESHOLDS },
  examples: { 'Rebuild every cluster in a folder': 'twin rebuild --data twin-data' },
  async run({ options: { data, cluster, thresholds } }): Promise<void> {
    const { DataFolder } = await import('../../log/index.js');
    const { rebuildHistory } = await import('../../projector/index.js');
    const clusters = storedClusters(DataFolder.forReading(data), cluster);
    const folder = DataFolder.forWriting(data);
    try {
      for (const name of clusters) {
        const log = folder.readLog(name);
        try {
          const records = rebuildHistory({ path: folder.historyPath(name), cluster: name, log, thresholds });
          await print(`${name}: rebuilt from ${countOf(records, 'record')}.`);
        } finally {
          log.close();
        }
      }
    } finally {
      folder.close();
    }
  },
});

export default command;
