import { InputError } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';

const command: Command = defineCommand({
  description: 'Not written yet.',
  options: {},
  examples: {},
  async run(): Promise<void> {
    throw new InputError('"twin alerts" is not written yet.');
  },
});

export default command;
