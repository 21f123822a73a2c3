import { decodeBuffer } from 'encoding-sniffer';
import { RECORDED_KINDS } from '../../kube/index.js';
import { holdsOtherKinds, isLog } from './dumps/layouts.js';
import { ENCODING } from './files/bytes.js';
import type { InputFile } from './files/unpack.js';

export const NOT_TEXT = 'not text';

/** A pod's log may quote anything further down. */
const STARTS_WITH_HISTORY = /^[^\n]{0,2000}(?:"protoPayload":|"auditID\\?":|"type" ?: ?"ADDED" ?, ?"object")/;
const SIGNS_OF_HISTORY =
  /audit\.k8s\.io\\?\/v1|protoPayload|"type" ?: ?"(?:ADDED|MODIFIED|DELETED|WATCHING|COVERAGE|GAP)"/;
const SIGNS_OF_OBJECTS =
  /apiVersion["']?\s*:|"(?:items|metadata)"\s*:|^(?:items|metadata):|^Name:\s|^(?:NAMESPACE|NAME)\s/m;
const NOT_DUMPS = /\.(?:md|html?|js|sh|go|py|tpl|tmpl|conf|toml|ini|xml|csv)$/i;

/** Why a file is not worth reading. Of those that were only found, most in a bundle, the start is enough to tell. */
export function reasonToSkip({ name, named, head }: InputFile): string | undefined {
  const text = decodeBuffer(head, ENCODING);
  if (text.includes('\0')) return NOT_TEXT;
  if (named) return undefined;
  if (isLog(name)) return STARTS_WITH_HISTORY.test(text) ? undefined : 'logs';
  if (holdsOtherKinds(name)) return 'kinds that are not recorded';
  const hasSigns = SIGNS_OF_HISTORY.test(text) || SIGNS_OF_OBJECTS.test(text);
  return hasSigns && !NOT_DUMPS.test(name) ? undefined : 'no Kubernetes objects';
}

const RECORDED_KIND = RECORDED_KINDS.map(({ kind }) => kind).join('|');
const START_OF_DUMP = new RegExp(
  String.raw`^ {0,4}\{?"?(?:items"? ?:|kind"? ?: ?"?(?:${RECORDED_KIND})?(?:List)?(?:"|\r?$))|^(?:Roles?|Containers):|^\{"`,
  'm',
);

/** A bundle holds the output of many programs. One that cannot be parsed matters only if it starts as a dump does. */
export function startsAsDump({ head }: InputFile): boolean {
  return START_OF_DUMP.test(decodeBuffer(head, ENCODING));
}
