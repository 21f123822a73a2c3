import { once } from '../kube/index.js';
import type { Clusters, QuerySettings } from './context.js';
import { Engine } from './graphql/engine.js';
import type { Answer, Answerer, Asked } from './question.js';

/** Answers for every door on the calling thread. */
export function localAnswerer(clusters: Clusters, settings: QuerySettings = {}): Answerer {
  const engine = new Engine(clusters, settings);
  const kubernetes = once(() => import('./kubernetes/answer.js'));
  return {
    async answer(question: Asked): Promise<Answer> {
      return 'query' in question
        ? engine.answer(question)
        : (await kubernetes()).answerKubernetes(clusters, settings, question);
    },
  };
}
