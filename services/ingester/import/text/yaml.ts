// Two YAML libraries on purpose. js-yaml parses several times faster, which a dump of gigabytes needs. `yaml` serves
// everywhere else: its errors need not quote a line that may hold a secret, and it reads and writes YAML 1.1.
import { CORE_SCHEMA, load, Type, YAMLException } from 'js-yaml';
import { type Fields, fieldsOf, formatBytes, isFields } from '../../../kube/index.js';
import { MOST_NESTING } from '../../record/normalise.js';
import { LineError, REFUSALS, TOO_LARGE } from '../errors.js';
import { MOST_ALIASED_CHARACTERS, MOST_OBJECT_CHARACTERS } from '../limits.js';
import type { Sink } from './sink.js';

const MERGE_KEY = new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text): boolean => text === '<<' });
/** Timestamps stay text, as in JSON. */
const SCHEMA = CORE_SCHEMA.extend({ implicit: [MERGE_KEY] });
/** A longer list is parsed in parts, and an alias cannot reach into an earlier part. */
const PART_CHARACTERS = 2 ** 21;
const START =
  /^(?:\s*(?:- )?apiVersion|(?:- )?(?:kind|items|metadata|object|type|insertId|protoPayload)|["']apiVersion["']):(?:\s|$)/;
const KEY = /^["']?([a-z][\w.-]*)["']?:(?:\s|$)/;
const NOT_KEYS: ReadonlySet<string> = new Set(['error', 'warning']);

export function startsYaml(text: string): boolean {
  return START.test(text);
}

/** Throws if following the aliases would give more than `budget` characters, or never end. */
function checkExpansion(root: unknown, budget: number, line: number): void {
  let left = budget;
  const walk = (value: unknown, depth: number): void => {
    left -= typeof value === 'string' ? value.length + 1 : 1;
    if (left < 0) {
      throw new LineError(line, `YAML aliases repeat more than the limit of ${formatBytes(MOST_ALIASED_CHARACTERS)}`);
    }
    if (typeof value !== 'object' || !value) return;
    if (depth > MOST_NESTING + 2) throw new LineError(line, REFUSALS['too deep']);
    for (const [key, item] of Object.entries(value)) {
      if (!Array.isArray(value)) left -= key.length;
      walk(item, depth + 1);
    }
  };
  walk(root, 0);
}

interface Lines {
  texts: string[];
  numbers: number[];
  characters: number;
}

function noLines(): Lines {
  return { texts: [], numbers: [], characters: 0 };
}

function parse({ texts, numbers, characters }: Lines): unknown {
  const [firstLine = 1] = numbers;
  const text = `${texts.join('\n')}\n`;
  try {
    const value = load(text, { schema: SCHEMA, maxDepth: MOST_NESTING + 4 } as object);
    if (text.includes('*')) checkExpansion(value, characters + MOST_ALIASED_CHARACTERS, firstLine);
    return value;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = numbers[error.mark?.line ?? 0] ?? numbers.at(-1) ?? firstLine;
    if (error.reason.includes('maxDepth')) throw new LineError(line, REFUSALS['too deep']);
    throw new LineError(line, `this is not valid YAML: ${error.reason.slice(0, 120)}`);
  }
}

/** One YAML document, fed by line. It finds its own end, since pasted documents have no `---` between them. */
export class YamlDocument {
  private readonly indent: number;
  private readonly isBareList: boolean;
  private readonly keys: Set<string> = new Set();
  private readonly own: Lines = noLines();
  private items: Lines = noLines();
  private itemStarts: number[] = [];
  private itemCharacters: number = 0;
  private itemIndent?: number;
  private inItems: boolean;
  private head?: Fields;

  constructor(
    private readonly sink: Sink,
    firstText: string,
    private readonly firstLine: number,
  ) {
    this.indent = firstText.search(/\S/);
    this.isBareList = this.inItems = firstText[this.indent] === '-';
    this.takes(firstText, firstLine);
  }

  /** Whether the line is part of this document. If so, it is kept. */
  takes(text: string, line: number): boolean {
    const indent = text.search(/\S/);
    if (indent >= 0 && indent <= this.indent && text[indent] !== '#') {
      if (indent < this.indent) return false;
      if (!/^-(?:\s|$)/.test(text.slice(indent, indent + 2)) && !this.takesKey(text.slice(indent))) return false;
    }
    if (this.inItems && text[indent] === '-' && indent <= (this.itemIndent ?? indent)) this.startItem(indent, line);
    const lines = this.itemIndent !== undefined && this.inItems ? this.items : this.own;
    lines.texts.push(text);
    lines.numbers.push(line);
    lines.characters += text.length + 1;
    if (lines === this.items) this.itemCharacters += text.length + 1;
    if (Math.max(this.own.characters, this.itemCharacters) > MOST_OBJECT_CHARACTERS)
      throw new LineError(line, TOO_LARGE);
    return true;
  }

  /** Whether a line that follows something foreign reads like the rest of this document. */
  isResumedBy(text: string): boolean {
    const indent = text.search(/\S/);
    if (indent > this.indent) return KEY.test(text.slice(indent).replace(/^- /, ''));
    const key = KEY.exec(text.slice(indent))?.[1];
    return key !== undefined && ['metadata', 'spec', 'status'].includes(key) && !this.keys.has(key);
  }

  end(lastLine: number): void {
    if (this.itemIndent === undefined) {
      if (this.keys.has('items')) this.checkWhole(lastLine);
      this.sink.value(parse(this.own), this.firstLine);
      return;
    }
    this.parseItems();
    this.checkWhole(lastLine);
    this.sink.listEnd(this.isBareList ? {} : fieldsOf(parse(this.own)), this.firstLine);
  }

  /** kubectl writes a list's kind after its items. */
  private checkWhole(lastLine: number): void {
    if (!this.keys.has('apiVersion') || this.keys.has('kind')) return;
    throw new LineError(lastLine, `the list that starts on line ${this.firstLine} is cut off: its "kind" never comes`);
  }

  private takesKey(text: string): boolean {
    const key = KEY.exec(text)?.[1];
    if (key === undefined || this.isBareList || NOT_KEYS.has(key)) return false;
    if (this.keys.has(key) && startsYaml(text)) return false;
    this.keys.add(key);
    this.inItems = key === 'items';
    return true;
  }

  private startItem(indent: number, line: number): void {
    if (this.items.characters > PART_CHARACTERS) this.parseItems();
    if (!this.head) {
      const head = parse(this.own);
      this.head = isFields(head) ? head : {};
    }
    this.itemIndent = indent;
    this.itemStarts.push(line);
    this.itemCharacters = 0;
  }

  private parseItems(): void {
    const items = parse(this.items);
    if (!Array.isArray(items)) throw new LineError(this.itemStarts[0] ?? this.firstLine, '"items" must be a list');
    for (const [at, item] of items.entries())
      this.sink.item(item, this.itemStarts[at] ?? this.firstLine, this.head ?? {});
    this.items = noLines();
    this.itemStarts = [];
  }
}
