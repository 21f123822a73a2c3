import { MIB } from '../../../kube/index.js';
import { LineError, TOO_LARGE } from '../errors.js';
import { MOST_OBJECT_CHARACTERS } from '../limits.js';
import { Description, startsDescription } from './description.js';
import { endsInsideJson, JsonValue } from './json.js';
import { withoutPasteMarks } from './pasted.js';
import type { Sink } from './sink.js';
import { startsYaml, YamlDocument } from './yaml.js';

/** A longer line of JSON is taken in pieces: it may be a whole cluster. */
const LONG_LINE_CHARACTERS = MIB;
const STARTS_JSON = /^\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{\]]|$))/;
const OPENS_LIST = /^[^[]{0,1000}"(?:items|events|records|logEvents)" ?: ?\[/;
const INSIDE_JSON = /^\s*(?:"[^"]{1,256}"\s*:|[}\],]+\s*$)/;
/** A time or a host before an audit event, as cloud exports and `oc adm node-logs` write it. */
const PREFIXED_AUDIT_EVENT = /^(?:[^\s{]{1,256}\s){1,3}(?=\{"kind":"Event","apiVersion":"audit\.k8s\.io)/;
const PROMPT = /^(?:[^{"]{0,200}[$#>%❯➜](?:\s|$)|\+ |```|~~~|\{(?:code|noformat)|---|\.\.\.|\^C)/;
const STARTS_BLOCK = /^\s*(?:---|[{[]\s*$|\{"|Name:\s|==== START)/;
/** Not one line of JSON, which is what many probes answer. */
const ENDS_MESSAGE = /^\s*(?:[{[]\s*$|\{"(?:apiVersion|kind)"|==== START|(?:NAMESPACE|NAME)\s)/;

/**
 * Splits a text into what it holds: JSON values, YAML documents, blocks of `kubectl describe`, the logs inside
 * `kubectl cluster-info dump`, and the prompts and prose that surround them in a terminal or a ticket.
 */
export class Scanner {
  /** The line being read. */
  line: number = 1;
  private partial: string = '';
  private json?: JsonValue;
  private yaml?: YamlDocument;
  /** A line that cannot be part of `yaml`, which it either ends or damages. */
  private interruption?: { readonly text: string; readonly line: number };
  private description?: Description;
  private inLogs: boolean = false;
  private endsWithLineBreak: boolean = false;

  constructor(private readonly sink: Sink) {}

  feed(chunk: string): void {
    this.endsWithLineBreak = chunk.endsWith('\n');
    let at = 0;
    while (at < chunk.length) {
      if (this.json) {
        at = this.feedJson(this.json, chunk, at);
        continue;
      }
      const end = chunk.indexOf('\n', at);
      if (end < 0) {
        this.holdPartial(chunk.slice(at));
        return;
      }
      const text = this.partial + chunk.slice(at, end);
      this.partial = '';
      this.takeLine(text);
      if (!this.json) this.line++;
      // An open JSON value counts the line break itself.
      at = this.json ? end : end + 1;
    }
  }

  end(): void {
    if (this.partial) this.takeLine(this.partial);
    else if (this.endsWithLineBreak) this.line--;
    if (this.json) throw this.json.cutOff(this.line);
    this.endBlock();
  }

  private feedJson(json: JsonValue, text: string, from: number): number {
    const end = json.feed(text, from);
    this.line = json.line;
    if (end < 0) return text.length;
    this.json = undefined;
    return end;
  }

  private holdPartial(piece: string): void {
    const wasShort = this.partial.length <= LONG_LINE_CHARACTERS;
    this.partial += piece;
    if (this.partial.length <= LONG_LINE_CHARACTERS) return;
    if (this.inLogs) this.partial = this.partial.slice(-1024);
    else if (wasShort && !this.yaml && !this.description && STARTS_JSON.test(this.partial)) {
      this.partial = this.takeJson(this.partial);
    } else if (this.partial.length > MOST_OBJECT_CHARACTERS) throw new LineError(this.line, TOO_LARGE);
  }

  private takeLine(raw: string): void {
    const text = raw.startsWith('{') ? raw.trimEnd() : withoutPasteMarks(raw);
    if (this.inLogs) this.inLogs = !text.includes('==== END logs for ');
    else if (!this.continuesYaml(text) && !this.continuesDescription(text)) this.start(text);
  }

  private start(line: string): void {
    if (line === '') return;
    if (line.startsWith('{') && this.tookWholeLine(line)) return;
    // Joining files leaves their byte-order marks at the starts of lines.
    const text = line.replace(/^\uFEFF/, '');
    this.startWith(text.replace(PREFIXED_AUDIT_EVENT, ''));
  }

  private startWith(text: string): void {
    const isCut = text.startsWith('{"') && !OPENS_LIST.test(text) && endsInsideJson(text);
    if (isCut && this.sink.passesOverCut?.(text, this.line)) return;
    if (STARTS_JSON.test(text)) {
      const rest = this.takeJson(text);
      if (this.json && this.sink.isByLine && text.trim().length > 1) {
        throw new LineError(this.line, 'this is not valid JSON: the line is cut off');
      }
      if (rest) this.startWith(rest);
    } else if (this.sink.isByLine) {
      if (!/^(?:```)?$/.test(text.trim())) this.sink.stray(text, this.line);
    } else if (startsYaml(text)) this.yaml = new YamlDocument(this.sink, text, this.line);
    else if (startsDescription(text)) this.description = new Description(text, this.line);
    else if (text.startsWith('==== START logs for ')) {
      this.inLogs = true;
      this.sink.stray(text, this.line);
    } else this.takeStray(text, this.line);
  }

  private takeStray(text: string, line: number): void {
    if (INSIDE_JSON.test(text)) throw new LineError(line, 'this is the middle of a JSON value whose start is missing');
    if (text.trim() !== '' && !PROMPT.test(text.trimStart())) this.sink.stray(text, line);
  }

  /** The usual line of a recording costs one JSON.parse and nothing else. */
  private tookWholeLine(text: string): boolean {
    if (!text.endsWith('}')) return false;
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      return false;
    }
    this.sink.value(value, this.line);
    return true;
  }

  /** Reads the values that start this text, and returns what follows them. */
  private takeJson(text: string): string {
    let at = 0;
    do {
      this.json = new JsonValue(this.sink, this.line);
      at = this.feedJson(this.json, text, at + Math.max(text.slice(at).search(/\S/), 0));
    } while (!this.json && at < text.length && STARTS_JSON.test(text.slice(at)));
    return text.slice(at);
  }

  private continuesYaml(text: string): boolean {
    const { yaml, interruption } = this;
    if (!yaml) return false;
    if (interruption && text.trim() !== '' && !startsYaml(text.trimStart()) && yaml.isResumedBy(text)) {
      throw new LineError(interruption.line, 'this is not valid YAML: the line is in the middle of an object');
    }
    if (!interruption && yaml.takes(text, this.line)) return true;
    if (interruption || startsYaml(text) || STARTS_BLOCK.test(text)) {
      this.endBlock();
      return false;
    }
    this.interruption = { text, line: this.line };
    return true;
  }

  private continuesDescription(text: string): boolean {
    if (!this.description) return false;
    if (this.description.takes(text, PROMPT.test(text) || startsYaml(text) || ENDS_MESSAGE.test(text))) return true;
    this.endBlock();
    return false;
  }

  private endBlock(): void {
    const { yaml, interruption, description } = this;
    this.yaml = this.interruption = this.description = undefined;
    yaml?.end(interruption?.line ?? this.line);
    if (interruption) this.takeStray(interruption.text, interruption.line);
    if (description) this.sink.description(description.lines, description.firstLine);
  }
}
