import { createInterface, type Interface } from 'node:readline';
import { InputError } from '../../kube/index.js';
import { remark } from '../output.js';

/** Asks the person. One reader serves every question, so that no piped answer is lost between two. */
export class Consent {
  private reader?: Interface;
  private answers?: AsyncIterator<string>;

  constructor(private readonly signal: AbortSignal) {}

  /** Throws `refusal` unless the answer is yes. */
  async require(question: string, refusal: string): Promise<void> {
    remark(`\n${question} Type yes:`);
    this.reader ??= createInterface({ input: process.stdin, signal: this.signal });
    this.answers ??= this.reader[Symbol.asyncIterator]();
    const { value } = await this.answers.next();
    if (!/^y(es)?$/i.test(String(value).trim())) throw new InputError(`${refusal} --yes skips the question.`);
  }

  /** Frees the input for the operator's own command. */
  close(): void {
    this.reader?.close();
  }
}
