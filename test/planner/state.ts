import { type ClusterState, MemoryState, modelOf } from '../../services/kube/index.js';
import type { Plan } from '../../services/planner/index.js';
import type { Script } from '../support/script/index.js';

/** The script's objects as they end, without the cost of a history. It knows of no deletion. */
export function stateOfScript(script: Script): ClusterState {
  const state = new MemoryState();
  for (const { object } of script.lines) state.put(modelOf(object, state.position));
  return state;
}

export const steps = ({ actions }: Plan) =>
  actions.map(({ kind, subject }) => (subject.kind === 'Node' ? `${kind} ${subject.name}` : kind));
