import type { Resolvers } from '../generated/schema.js';
import { resolvers as changes } from './changes.js';
import { resolvers as clusters } from './clusters.js';
import { resolvers as diagnosis } from './diagnosis.js';
import { resolvers as findings } from './findings.js';
import { resolvers as incidents } from './incidents.js';
import { resolvers as nodes } from './nodes.js';
import { resolvers as overview } from './overview.js';
import { resolvers as pods } from './pods.js';
import { resolvers as simulation } from './simulation.js';
import { resolvers as subscriptions } from './subscriptions.js';
import { resolvers as viewer } from './viewer.js';
import { resolvers as workloads } from './workloads.js';

export const RESOLVERS: readonly Resolvers[] = [
  clusters,
  nodes,
  pods,
  workloads,
  changes,
  subscriptions,
  findings,
  diagnosis,
  incidents,
  simulation,
  overview,
  viewer,
];
