import type { Manifest } from '../../kube/index.js';
import { type Editable, editable } from './normalise.js';

export const REDACTED = '[redacted]';

const MOST_ANNOTATION_BYTES = 256;
const EMBEDDED_MANIFEST = /\b(?:apiVersion|kind|spec|env|data|stringData)\\?["']?\s?:/;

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

/** Blanks, in place, the literals where credentials stray. Names stay, so a reader sees that there was a value. */
export function redact(object: Manifest): void {
  redactTemplate(object);
}
