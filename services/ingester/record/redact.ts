import type { Manifest } from '../../kube/index.js';
import { type Editable, editable } from './normalise.js';

const REDACTED = '[redacted]';

const MOST_ANNOTATION_BYTES = 256;
const EMBEDDED_MANIFEST = /\b(?:apiVersion|kind|spec|env|data|stringData)\\?["']?\s?:/;

/** How the kubelet and the runtimes quote a probe's, a hook's or a container's command when it fails. */
const QUOTED_COMMAND = /\b((?:command|command timed out:|exec:) \\?")(?:[^"\\]|\\.)*"?/g;
const BRACKETED_COMMAND = /\b((?:hook|command) \(?\[).*?(\]\)? (?:for|failed)|$)/gs;
const SINGLE_QUOTED_COMMAND = /\b(command ').*?(' exited|$)/gs;

function eachOf(items: unknown, edit: (item: Editable) => void): void {
  if (!Array.isArray(items)) return;
  for (const item of items) if (typeof item === 'object' && item) edit(item);
}

function redactValue(named: Editable): void {
  if (named.value !== undefined) named.value = REDACTED;
}

/** A probe or a lifecycle hook. */
function redactHandler(value: unknown): void {
  const handler = editable(value);
  if (!handler) return;
  const exec = editable(handler.exec);
  if (exec?.command !== undefined) exec.command = [REDACTED];
  eachOf(editable(handler.httpGet)?.httpHeaders, redactValue);
}

function redactContainer(container: Editable): void {
  if (container.command !== undefined) container.command = [REDACTED];
  if (container.args !== undefined) container.args = [REDACTED];
  eachOf(container.env, redactValue);
  redactHandler(container.livenessProbe);
  redactHandler(container.readinessProbe);
  redactHandler(container.startupProbe);
  const lifecycle = editable(container.lifecycle);
  redactHandler(lifecycle?.postStart);
  redactHandler(lifecycle?.preStop);
}

function mayHoldCredentials(key: string, value: unknown): boolean {
  if (typeof value !== 'string') return typeof value === 'object' && value !== null;
  if (key.includes('last-applied') || EMBEDDED_MANIFEST.test(value)) return true;
  // No character takes more than three bytes for each of its code units.
  return value.length * 3 > MOST_ANNOTATION_BYTES && Buffer.byteLength(value) > MOST_ANNOTATION_BYTES;
}

/** An object, or a template of one. */
function redactTemplate(value: unknown): void {
  const object = editable(value);
  if (!object) return;
  const annotations = editable(editable(object.metadata)?.annotations);
  for (const key in annotations) if (mayHoldCredentials(key, annotations[key])) annotations[key] = REDACTED;
  const spec = editable(object.spec);
  if (!spec) return;
  eachOf(spec.containers, redactContainer);
  eachOf(spec.initContainers, redactContainer);
  eachOf(spec.ephemeralContainers, redactContainer);
  eachOf(spec.volumeClaimTemplates, redactTemplate);
  redactTemplate(spec.template);
  redactTemplate(spec.jobTemplate);
}

function redactMessage(value: unknown, field: string = 'message'): void {
  const holder = editable(value);
  const message = holder?.[field];
  if (!holder || typeof message !== 'string') return;
  holder[field] = message
    .replace(QUOTED_COMMAND, `$1${REDACTED}"`)
    .replace(BRACKETED_COMMAND, '$1redacted$2')
    .replace(SINGLE_QUOTED_COMMAND, `$1${REDACTED}$2`);
}

function redactContainerStatus({ state, lastState }: Editable): void {
  for (const each of [editable(state), editable(lastState)]) {
    redactMessage(each?.waiting);
    redactMessage(each?.terminated);
  }
}

/** Blanks, in place, the literals where credentials stray. Names stay, so a reader sees that there was a value. */
export function redact(object: Manifest): void {
  redactTemplate(object);
  if (object.kind === 'Event') for (const field of ['message', 'note']) redactMessage(object, field);
  const status = editable(object.status);
  eachOf(status?.containerStatuses, redactContainerStatus);
  eachOf(status?.initContainerStatuses, redactContainerStatus);
}
