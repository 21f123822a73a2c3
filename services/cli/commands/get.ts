import type { Command } from '../command.js';
import { clusters } from '../listings/clusters.js';
import { nodes } from '../listings/nodes.js';
import { object } from '../listings/object.js';
import { pods } from '../listings/pods.js';
import { workloads } from '../listings/workloads.js';

const command: Command = {
  description: 'List what a cluster holds now, or held at any moment.',
  commands: { nodes, pods, workloads, clusters, object },
};

export default command;
