import { qualifiedName } from '../../kube/index.js';

const NAMESPACE = String.raw`[a-z\d](?:[-a-z\d]{0,61}[a-z\d])?`;
const NAME = String.raw`[a-z\d](?:[-.a-z\d]{0,251}[a-z\d])?`;
/** `shop/web-1`, but not within an image, a path or a label's key; and `web-1_shop(uid)`, as a kubelet writes it. */
const MENTION = new RegExp(
  String.raw`(?<![-./\w]|[Ii]mage "?)(?:(${NAMESPACE})/(${NAME})(?![-/@\w]|[.:]\w)|(${NAME})_(${NAMESPACE})(?=\())`,
  'g',
);
const ANNOUNCES_A_POD = /(?:\b[Pp]od:?|Preempted by) ["'(]?$/;
const LONGEST_ANNOUNCEMENT = 16;

export interface Neighbours {
  isGranted(namespace: string): boolean;
  isNamespace(word: string): boolean;
  aliasOf(name: string): string;
}

/** Kubernetes can name another namespace's object in a message to one's own: a preemptor, say. */
export function withoutNeighbours(message: string, neighbours: Neighbours): string {
  if (!/[/_]/.test(message)) return message;
  return message.replace(MENTION, (mention: string, ...found: [string?, string?, string?, string?, number?]) => {
    const [namespace = found[3] ?? '', name = found[2] ?? '', kubeletsName, , at = 0] = found;
    const isPod = kubeletsName || ANNOUNCES_A_POD.test(message.slice(Math.max(at - LONGEST_ANNOUNCEMENT, 0), at));
    if (neighbours.isGranted(namespace) || !(isPod || neighbours.isNamespace(namespace))) return mention;
    const kind = isPod ? 'Pod' : undefined;
    return qualifiedName({ kind, namespace: neighbours.aliasOf(namespace), name: neighbours.aliasOf(name) });
  });
}
