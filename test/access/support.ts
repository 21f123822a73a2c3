import { type Caller, limitedCaller } from '../../services/api/index.js';
import { historyOfLog, logOfLines } from '../support/history.js';
import { twinOfClusters } from '../support/twin.js';

export const MARK = 'zzmark';

export function teamIn(...namespaces: string[]): Caller {
  return limitedCaller('team', [{ namespaces: namespaces.map((name) => ({ name })) }]);
}

/** One cluster named `test`, as any caller finds it. */
export async function clusterOf(lines: readonly any[]) {
  const log = await logOfLines(lines);
  const history = historyOfLog(log);
  const clusters = { names: () => ['test'], newest: () => ({ history, log }) };
  return { clusters, as: (caller?: Caller) => twinOfClusters(clusters, {}, caller) };
}

/** The same recording, with these apps moved to a marked namespace, under marked names, labels and images. */
export function withNeighbours(lines: readonly any[], apps: readonly string[]): any[] {
  const app = new RegExp(`(?<![a-zA-Z])(${apps.join('|')})(?![a-zA-Z])`, 'g');
  const moved = lines.map((line) => {
    const marked = JSON.stringify(line)
      .replace(app, `${MARK}-$1`)
      .replace(new RegExp(`(?<=[ "])[a-z-]+/(?=${MARK})`, 'g'), `${MARK}-ns/`);
    return JSON.parse(marked, (_key, value) =>
      value?.namespace && value.name?.includes(MARK) ? { ...value, namespace: `${MARK}-ns` } : value,
    );
  });
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${MARK}-ns`, uid: 'neighbour' } };
  return [{ ...lines[0], type: 'ADDED', object }, ...moved];
}

/** The places where a text holds the mark, with a little of what surrounds them. */
export function marksIn(text: string): string[] {
  return text.match(new RegExp(`.{0,80}${MARK}.{0,40}`, 'g'))?.slice(0, 3) ?? [];
}
