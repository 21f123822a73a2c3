import { InputError } from './errors.js';
import { fieldsOf, isFields, itemsOf, textMapOf, textOf, textsOf } from './manifest.js';

export type Labels = Readonly<Record<string, string>>;

export interface Requirement {
  readonly key: string;
  /** In, NotIn, Exists, DoesNotExist, Gt or Lt. Any other matches nothing. */
  readonly operator: string;
  readonly values: readonly string[];
  /** It is a stand-in's: it matches as any other, and is never spelt out. */
  readonly isWithheld?: true;
}

/** All requirements must hold, so an empty selector matches everything. An absent one matches nothing. */
export type Selector = readonly Requirement[];

export function labelValue(labels: Labels | undefined, key: string): string | undefined {
  const value = labels?.[key];
  // `constructor` is a valid label key.
  return typeof value === 'string' ? value : undefined;
}

function compareWholeNumbers(value: string | undefined, bound: string | undefined): number {
  return [value, bound].every((text) => /^[+-]?\d+$/.test(text ?? '')) ? Number(value) - Number(bound) : 0;
}

function holds({ key, operator, values }: Requirement, labels: Labels): boolean {
  const value = labelValue(labels, key);
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return compareWholeNumbers(value, values[0]) > 0;
    case 'Lt':
      return compareWholeNumbers(value, values[0]) < 0;
    default:
      return false;
  }
}

export function matches(selector: Selector | undefined, labels: Labels): boolean {
  if (!selector) return false;
  for (const requirement of selector) if (!holds(requirement, labels)) return false;
  return true;
}

/** From a plain map, as in a Service or `nodeSelector`. */
export function selectorOfLabels(labels: unknown): Selector {
  return Object.entries(textMapOf(labels)).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
}

export function requirementsOf(expressions: unknown): Selector {
  return itemsOf(expressions).map(({ key, operator, values }) => ({
    key: textOf(key) ?? '',
    operator: textOf(operator) ?? '',
    values: textsOf(values),
  }));
}

/** From a LabelSelector. */
export function selectorOf(labelSelector: unknown): Selector | undefined {
  if (!isFields(labelSelector)) return undefined;
  return [...selectorOfLabels(fieldsOf(labelSelector.matchLabels)), ...requirementsOf(labelSelector.matchExpressions)];
}

const MAX_SELECTOR_LENGTH = 4096;
const KEY = String.raw`((?:[a-z0-9][-a-z0-9.]*/)?[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?)`;
const VALUE = /^(?:[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?)?$/;
const PRESENCE = new RegExp(String.raw`^(!?)\s*${KEY}$`);
const COMPARISON = new RegExp(String.raw`^${KEY}\s*(==|=|!=|>|<)(.*)$`);
const MEMBERSHIP = new RegExp(String.raw`^${KEY}\s+(in|notin)\s*\((.*)\)$`);
const OPERATORS: Labels = { '=': 'In', '==': 'In', '!=': 'NotIn', '>': 'Gt', '<': 'Lt', in: 'In', notin: 'NotIn' };

function parseRequirement(text: string): Requirement | undefined {
  const [, negated, present] = PRESENCE.exec(text) ?? [];
  if (present) return { key: present, operator: negated ? 'DoesNotExist' : 'Exists', values: [] };
  const membership = MEMBERSHIP.exec(text);
  const [, key, symbol = '', operand = ''] = membership ?? COMPARISON.exec(text) ?? [];
  const values = (membership ? operand.split(',') : [operand]).map((value) => value.trim());
  const form = symbol === '>' || symbol === '<' ? /^\d+$/ : VALUE;
  return key && values.every((value) => form.test(value))
    ? { key, operator: OPERATORS[symbol] ?? '', values }
    : undefined;
}

/** Reads kubectl's syntax: `app=web,tier in (a,b),!canary`. */
export function parseSelector(text: string): Selector {
  if (text.length > MAX_SELECTOR_LENGTH)
    throw new InputError(`A selector may have at most ${MAX_SELECTOR_LENGTH} characters.`);
  if (text.trim() === '') return [];
  return text.split(/,(?![^()]*\))/).map((part) => {
    const requirement = parseRequirement(part.trim());
    if (requirement) return requirement;
    throw new InputError(
      `Bad selector ${JSON.stringify(text)}: cannot read ${JSON.stringify(part.trim())}. ` +
        'Write it as for kubectl, such as "app=web,tier in (a,b),!canary".',
    );
  });
}

function formatRequirement({ key, operator, values, isWithheld }: Requirement): string {
  if (isWithheld) return '(withheld)';
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  const symbol = labelValue({ In: '=', NotIn: '!=', Gt: '>', Lt: '<' }, operator);
  return symbol && values.length === 1
    ? `${key}${symbol}${values[0]}`
    : `${key} ${operator.toLowerCase()} (${values.join(',')})`;
}

export function formatSelector(selector: Selector): string {
  return selector.map(formatRequirement).join(',');
}
