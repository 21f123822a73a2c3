import { type Fields, itemsOf, numberOf } from '../../../kube/index.js';
import type { Resource } from '../resources.js';
import { Age, age, type Cell, type Columns, Name, type Reader, type Since, text, value } from './cells.js';
import { CLUSTER_COLUMNS } from './cluster.js';
import { NETWORK_COLUMNS } from './network.js';
import { STORAGE_COLUMNS } from './storage.js';
import { WORKLOAD_COLUMNS } from './workloads.js';

export interface ColumnDefinition {
  readonly name: string;
  readonly type: string;
  readonly format: string;
  readonly description: string;
  /** Above 0: shown only by `-o wide`. */
  readonly priority: number;
}

export interface Table {
  readonly columnDefinitions: readonly ColumnDefinition[];
  cellsOf(object: Fields, since: Since): Cell[];
}

type Column = readonly [ColumnDefinition, Reader];

/** The columns of Kubernetes 1.34. */
const BUILT_IN = new Map(
  Object.entries({ ...WORKLOAD_COLUMNS, ...NETWORK_COLUMNS, ...STORAGE_COLUMNS, ...CLUSTER_COLUMNS }),
);
const PLAIN: Columns = { Name, 'Created At': text('.metadata.creationTimestamp') };

function columnsOf(columns: Columns): Column[] {
  return Object.entries(columns).map(([heading, read]) => {
    const name = heading.replace(/^\+/, '');
    // A reader gives the same type for every object. k9s sorts by it.
    const type = typeof read({ metadata: {} }, String) === 'number' ? 'integer' : 'string';
    return [
      { name, type, format: name === 'Name' ? 'name' : '', description: '', priority: name === heading ? 0 : 1 },
      read,
    ];
  });
}

/** A value of another type than the column declares leaves the cell empty. */
function printerCell(type: string, path: string): Reader {
  const [find, ageOf] = [value(path), age(path, '<invalid>')];
  return (object, since) => {
    const found = find(object);
    if (found === undefined) return null;
    if (type === 'string') return typeof found === 'object' ? JSON.stringify(found) : String(found);
    if (type === 'date') return typeof found === 'string' ? ageOf(object, since) : null;
    if (type === 'boolean') return typeof found === 'boolean' ? found : null;
    const amount = numberOf(found) ?? null;
    return amount && type === 'integer' ? Math.trunc(amount) : amount;
  };
}

function printerColumn({ name, type, format = '', description = '', priority, jsonPath }: Fields): Column {
  const definition = {
    name: String(name),
    type: String(type),
    format: String(format),
    description: String(description),
  };
  return [{ ...definition, priority: numberOf(priority) ?? 0 }, printerCell(String(type), String(jsonPath))];
}

function columnsFor(resource: Resource): Column[] {
  const builtIn = BUILT_IN.get(resource.id);
  if (builtIn || resource.id === resource.kind) return columnsOf(builtIn ?? PLAIN);
  const declared = itemsOf(resource.definition()?.additionalPrinterColumns).map(printerColumn);
  return declared.length > 0 ? [...columnsOf({ Name }), ...declared] : columnsOf({ Name, Age });
}

export function tableOf(resource: Resource): Table {
  const columns = columnsFor(resource);
  return {
    columnDefinitions: columns.map(([definition]) => definition),
    cellsOf: (object, since) => columns.map(([, read]) => read(object, since)),
  };
}
