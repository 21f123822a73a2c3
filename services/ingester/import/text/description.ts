import { isEventRow } from '../describe/events.js';
import { LineError, TOO_LARGE } from '../errors.js';
import { MOST_OBJECT_CHARACTERS } from '../limits.js';

const FIELD = /^[A-Z][\w -]{0,40}:(?:\s|$)/;
const CONTAINERS = /^(?:Init )?Containers:/;
const STATE_MESSAGE = /^ {6}Message:/;
const AFTER_STATE_MESSAGE = /^(?: {6}Exit Code| {4}Last State| {4}Ready):/;
/** Deeper than any field, so that a message's further lines stay beneath it. */
const MESSAGE_INDENT = ' '.repeat(16);

export function startsDescription(text: string): boolean {
  return /^\s*Name:\s/.test(text);
}

/** One block of `kubectl describe`, fed by line. The messages in a pod's block run on without any indent. */
export class Description {
  readonly lines: string[] = [];
  private readonly indent: number;
  private characters: number = 0;
  private isOfPod: boolean = false;
  private openMessage?: 'of a state' | 'of an Event';

  constructor(
    firstText: string,
    readonly firstLine: number,
  ) {
    this.indent = firstText.search(/\S/);
    this.keep(firstText.slice(this.indent));
  }

  /** Whether the line is part of this block. If so, it is kept. `startsOther` says that it could start something else. */
  takes(text: string, startsOther: boolean): boolean {
    const isIndented = text.slice(0, this.indent).trim() === '';
    const own = isIndented ? text.slice(this.indent) : text;
    if (own.startsWith('Name:') && this.openMessage !== 'of a state') return false;
    if (AFTER_STATE_MESSAGE.test(own)) this.openMessage = undefined;
    const runsOn = this.openMessage === 'of a state' || (this.openMessage && !startsOther && !isEventRow(own));
    if (runsOn) return this.keep(MESSAGE_INDENT + own);
    if (!isIndented || (/^\S/.test(own) && !FIELD.test(own))) return false;
    this.isOfPod ||= CONTAINERS.test(own);
    if (this.isOfPod && STATE_MESSAGE.test(own)) this.openMessage = 'of a state';
    else if (this.isOfPod && isEventRow(own)) this.openMessage = 'of an Event';
    return this.keep(own);
  }

  private keep(line: string): true {
    this.lines.push(line);
    this.characters += line.length + 1;
    if (this.characters > MOST_OBJECT_CHARACTERS) throw new LineError(this.firstLine, TOO_LARGE);
    return true;
  }
}
