import type { Fields } from '../../../kube/index.js';

/** Receives what a text holds, in order. A list arrives item by item, so that it never has to fit in memory. */
export interface Sink {
  /** A value that stands alone. One that fitted on a line may still be a whole list. */
  value(value: unknown, line: number): void;
  /** `head` has those of the list's own fields that came before its items. */
  item(value: unknown, line: number, head: Fields): void;
  /** The list's own fields, after its last item. Empty for a bare array. */
  listEnd(list: Fields, line: number): void;
  /** The lines that describe one object, in the layout of `kubectl describe`. */
  description(lines: readonly string[], line: number): void;
  /** A line that belongs to nothing: prose, a table, a log. Prompts and blank lines are not reported. */
  stray(text: string, line: number): void;
  /** A line of JSON that ends too early. True if it is an audit event, which a log can do without. */
  passesOverCut?(text: string, line: number): boolean;
  /** The text is a recording or an audit log, in which every line must be a whole value. */
  readonly isByLine: boolean;
}
