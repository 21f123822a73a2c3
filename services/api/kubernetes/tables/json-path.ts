import { isFields } from '../../../kube/index.js';

export type Path = (root: unknown) => unknown[];

/** `..name`, `.name`, or anything in brackets. A dot in a name is written `\.`. */
const STEP = /(\.{0,2})((?:\\.|[^.[\]\\])+)|\.?\[((?:'[^']*'|"[^"]*"|[^\]'"])*)\]/gy;
const FILTER = /^\?\(\s*@([^=!<>\s]*)\s*(?:(==|!=|<=|>=|<|>)\s*(.*\S))?\s*\)$/;
const QUOTED = /^(['"])(.*)\1$/s;

const COMPARISONS: Readonly<Record<string, (found: unknown, given: string) => boolean>> = {
  '==': (found, given) => String(found) === given,
  '!=': (found, given) => String(found) !== given,
  '<': (found, given) => Number(found) < Number(given),
  '<=': (found, given) => Number(found) <= Number(given),
  '>': (found, given) => Number(found) > Number(given),
  '>=': (found, given) => Number(found) >= Number(given),
};

function childrenOf(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value) : [];
}

function member(name: string): Path {
  if (name === '*') return childrenOf;
  return (value) => (isFields(value) && Object.hasOwn(value, name) ? [value[name]] : []);
}

function atAnyDepth(step: Path): Path {
  const search: Path = (value) => [...step(value), ...childrenOf(value).flatMap(search)];
  return search;
}

function bracket(inside: string): Path {
  const [, tested, operator, operand = ''] = FILTER.exec(inside) ?? [];
  if (tested !== undefined) {
    const [path, given] = [jsonPath(tested), operand.replace(QUOTED, '$2')];
    const holds = (found: unknown): boolean => COMPARISONS[operator ?? '']?.(found, given) ?? true;
    return (value) => childrenOf(value).filter((item) => path(item).some(holds));
  }
  if (/^-?\d+$/.test(inside))
    return (value) => childrenOf(value).slice(Number(inside), Number(inside) + 1 || undefined);
  const [slice, from, to] = /^(-?\d*):(-?\d*)$/.exec(inside) ?? [];
  if (slice) return (value) => childrenOf(value).slice(Number(from), to ? Number(to) : undefined);
  return member(inside.replace(QUOTED, '$2').replaceAll('\\', ''));
}

/**
 * Kubernetes' dialect of JSONPath, which the libraries for the standard do not read. A path comes from a cluster, so it
 * is never evaluated as code, and one that cannot be read finds nothing.
 */
export function jsonPath(text: string): Path {
  const found = [...text.matchAll(STEP)];
  const isWhole = found.reduce((length, [step]) => length + step.length, 0) === text.length;
  // Each search at any depth multiplies the work.
  if (!isWhole || found.filter(([, dots]) => dots === '..').length > 1) return () => [];
  const steps = found.map(([, dots, name, inside = '']) => {
    const step = name === undefined ? bracket(inside.trim()) : member(name.replaceAll('\\', ''));
    return dots === '..' ? atAnyDepth(step) : step;
  });
  return (root) => {
    let values = [root];
    for (const step of steps) values = values.length === 1 ? step(values[0]) : values.flatMap(step);
    return values.filter((value) => value !== null && value !== undefined);
  };
}
