import { type Fields, isFields } from '../../../kube/index.js';
import { LineError, TOO_LARGE } from '../errors.js';
import { MOST_OBJECT_CHARACTERS } from '../limits.js';
import { withoutPasteMarks } from './pasted.js';
import type { Sink } from './sink.js';

const [NEWLINE, QUOTE, BACKSLASH] = [0x0a, 0x22, 0x5c];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];
/** Kubernetes' lists, and the arrays in which cloud consoles wrap log lines. */
const LIST_KEY = /"(?:items|events|records|logEvents)"\s*:\s*$/;

function parse(text: string, line: number): unknown {
  try {
    return JSON.parse(text.includes('\u00a0') ? withoutPasteMarks(text) : text);
  } catch (error) {
    // The parser's own message quotes the text, which may be a secret.
    const offset = Number(/at position (\d+)/.exec(String(error))?.[1] ?? Number.NaN);
    if (Number.isNaN(offset)) throw new LineError(line, 'the value that starts here is not valid JSON');
    throw new LineError(line + text.slice(0, offset).split('\n').length - 1, 'this is not valid JSON');
  }
}

/** Whether the text ends inside the JSON value that it starts with. */
export function endsInsideJson(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) inString = !inString;
    else if (inString) at += Number(code === BACKSLASH);
    else if (code === OPEN_BRACE || code === OPEN_BRACKET) depth++;
    else if ((code === CLOSE_BRACE || code === CLOSE_BRACKET) && --depth === 0) return false;
  }
  return true;
}

/**
 * One JSON value, fed in pieces. It only finds where the value and the items of a list end, and leaves the parsing of
 * each to JSON.parse. What surrounds the items is kept with a 0 for each, and parsed last.
 */
export class JsonValue {
  line: number;
  private depth: number = 0;
  private inString: boolean = false;
  private isEscaped: boolean = false;
  /** The depth inside the array of items while it is open. */
  private itemsDepth: number = 0;
  private head?: Fields;
  private surround: string = '';
  /** The end of `surround`, kept apart because slicing a string that was built in pieces copies it. */
  private recent: string = '';
  private item?: { text: string; readonly line: number };

  constructor(
    private readonly sink: Pick<Sink, 'value' | 'item' | 'listEnd'>,
    private readonly firstLine: number,
  ) {
    this.line = firstLine;
  }

  /** Returns the offset after the value, or -1 if it goes on. */
  feed(text: string, start: number): number {
    let from = start;
    for (let at = start; at < text.length; at++) {
      if (this.inString) at = this.skipString(text, at);
      else {
        const code = text.charCodeAt(at);
        if (code === QUOTE) this.inString = true;
        else if (code === NEWLINE) this.line++;
        else if (code === OPEN_BRACE || code === OPEN_BRACKET) from = this.open(code, text, from, at);
        else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
          from = this.close(text, from, at + 1);
          if (this.depth === 0) return at + 1;
        }
      }
    }
    this.keep(text.slice(from));
    return -1;
  }

  cutOff(lastLine: number): LineError {
    return new LineError(lastLine, `the file is cut off: the JSON that starts on line ${this.firstLine} never ends`);
  }

  private skipString(text: string, from: number): number {
    let at = this.isEscaped ? from + 1 : from;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) break;
      if (code === BACKSLASH) at++;
      else if (code === NEWLINE)
        throw new LineError(this.line, 'this is not valid JSON: the line ends inside a string');
    }
    this.inString = at >= text.length;
    this.isEscaped = at > text.length;
    return at;
  }

  private open(code: number, text: string, from: number, at: number): number {
    const depth = this.depth++;
    const isItem = depth > 0 && depth === this.itemsDepth;
    if (!isItem && (depth > 1 || code !== OPEN_BRACKET || this.head)) return from;
    const between = text.slice(from, at);
    if (isItem) {
      this.keep(`${between.trim()}0`);
      this.item = { text: '', line: this.line };
      return at;
    }
    this.keep(between);
    if (depth === 0 || LIST_KEY.test(this.recent)) {
      this.head = depth === 0 ? {} : (parse(`${this.surround}0}`, this.firstLine) as Fields);
      this.itemsDepth = this.depth;
    }
    return at;
  }

  private close(text: string, from: number, end: number): number {
    const depth = --this.depth;
    if (depth < this.itemsDepth) this.itemsDepth = 0;
    if (depth !== this.itemsDepth && depth !== 0) return from;
    this.keep(text.slice(from, end));
    if (this.item) this.sink.item(parse(this.item.text, this.item.line), this.item.line, this.head ?? {});
    else this.finish();
    this.item = undefined;
    return end;
  }

  private finish(): void {
    const value = parse(this.surround, this.firstLine);
    if (this.head) this.sink.listEnd(isFields(value) ? value : {}, this.firstLine);
    else this.sink.value(value, this.firstLine);
  }

  private keep(piece: string): void {
    if (this.item) this.item.text += piece;
    else {
      this.surround += piece;
      this.recent = (this.recent + piece.slice(-64)).slice(-64);
    }
    if ((this.item?.text ?? this.surround).length > MOST_OBJECT_CHARACTERS) {
      throw new LineError(this.item?.line ?? this.firstLine, TOO_LARGE);
    }
  }
}
