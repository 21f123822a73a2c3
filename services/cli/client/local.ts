import {
  type Answer,
  type Asked,
  type Clusters,
  createEngine,
  kubernetesApi,
  type QuerySettings,
  type Question,
  responsesFrom,
} from '../../api/index.js';
import type { Transport } from './client.js';

/** Answers in this process. There is no server's log to hold a fault, so it is thrown. */
export async function localTransport(
  clusters: Clusters & { close(): void },
  settings: QuerySettings,
): Promise<Transport> {
  const engine = await createEngine(clusters, settings);
  const closed = new AbortController();

  async function answer(question: Asked): Promise<Answer> {
    const given = await engine.answer(question);
    const [stack] = given.faults ?? [];
    if (stack) throw Object.assign(new Error(stack), { stack });
    return given;
  }

  return {
    async *responses(question: Question): AsyncGenerator<string> {
      yield* responsesFrom(await answer(question), question, { answer }, closed.signal);
    },
    kubernetes: async () => kubernetesApi({ answer }),
    close(): void {
      closed.abort();
      clusters.close();
    },
  };
}
