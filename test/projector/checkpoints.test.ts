import { expect, test } from 'vitest';
import { isReady, isTerminating, qualifiedName } from '../../services/kube/index.js';
import { atTime, historyOfRecording, RECORDINGS, truthOf } from '../support/history.js';

test.each(RECORDINGS.filter((name) => truthOf(name).checkpoints))(
  "%s has the API server's pods at each checkpoint",
  async (name) => {
    const history = await historyOfRecording(name);
    for (const { time, pods } of truthOf(name).checkpoints) {
      const seen = atTime(history, time)
        .state.pods()
        .map((pod) => ({
          pod: qualifiedName(pod),
          node: pod.nodeName ?? null,
          phase: pod.phase,
          ready: isReady(pod),
          terminating: isTerminating(pod),
        }));
      expect(seen).toEqual(pods);
    }
  },
);
