// NumPy's `.npy` format. The header is a Python literal, which is parsed and never evaluated.
import * as z from 'zod';
import { InputError, UnsupportedError } from '../base/errors.js';
import { copyStrided, splitComponents } from '../numeric/elements.js';
import { cellCount, ELEMENT_BYTES, type ElementType, type Field, product } from '../numeric/field.js';
import { roundUp } from '../numeric/multiples.js';
import { withFile } from './binary-file.js';
import { type ArrayLayout, type Column, fileReader, type ItemType, type StoredArray } from './stored-array.js';

export const NPY_MAGIC = '\x93NUMPY';
/** With the bytes before the header. NumPy's own default limit is 10,000. */
export const MAX_NPY_HEADER_BYTES = 2 ** 16 + 12;
const MAX_COLUMNS = 4096;
const MAX_ITEM_BYTES = 2 ** 20;
const MAX_RECORD_DEPTH = 16;
const DATA_ALIGNMENT = 64;

const shapeSchema = z.array(z.int().nonnegative()).max(64);
const headerSchema = z.object({ descr: z.unknown(), fortran_order: z.boolean(), shape: shapeSchema });
/** A field's name may come after its title. */
const nameSchema = z.union([z.string(), z.tuple([z.string(), z.string()]).transform(([, name]) => name)]);
const recordSchema = z.array(z.tuple([nameSchema, z.unknown(), shapeSchema.optional()]));

const PYTHON_TOKEN = /'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|,(?=\s*[)\]}])|(?<=\d)L|[()]|True|False/g;
const JSON_OF_TOKEN: Record<string, string> = { '(': '[', ')': ']', True: 'true', False: 'false', ',': '', L: '' };

function parsePythonLiteral(text: string): unknown {
  const json = text.replace(
    PYTHON_TOKEN,
    (token, single?: string, double?: string) =>
      JSON_OF_TOKEN[token] ?? JSON.stringify((single ?? double)?.replace(/\\(['"\\])/g, '$1')),
  );
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function scalarType(descr: string, source: string): ItemType {
  if (/^.?O/.test(descr)) {
    throw new InputError(`${source} holds pickled Python objects, which are never loaded. Save plain numbers.`);
  }
  const [, order, kind, digits] = /^([<>|=]?)([a-zA-Z])(\d+)$/.exec(descr) ?? [];
  const itemBytes = Number(digits);
  const parts = kind === 'c' ? ['re', 'im'] : [''];
  const size = itemBytes / parts.length;
  const type = `${{ b: 'u', c: 'f' }[kind] ?? kind}${8 * size}`;
  if (!(type in ELEMENT_BYTES)) {
    throw new UnsupportedError(
      `${source} has the type "${descr}". Only integers, booleans, and floats of up to 64 bits are read.`,
    );
  }
  const bigEndian = order === '>';
  return {
    itemBytes,
    columns: parts.map((name, part) => ({ name, type: type as ElementType, bigEndian, byteOffset: part * size })),
  };
}

/** Reads a `descr`: a type such as `<f4`, or a record's list of fields, which is flattened. */
export function itemTypeOf(descr: unknown, source: string, depth = 0): ItemType {
  if (typeof descr === 'string') return scalarType(descr, source);
  const fields = recordSchema.safeParse(descr).data;
  if (!fields || depth > MAX_RECORD_DEPTH) {
    throw new InputError(`${source} has a damaged header: its type cannot be read.`);
  }
  const columns: Column[] = [];
  let itemBytes = 0;
  for (const [name, fieldDescr, shape] of fields) {
    const padding = name === '' && typeof fieldDescr === 'string' ? /^\|V(\d+)$/.exec(fieldDescr) : null;
    const item = padding ? { columns: [], itemBytes: Number(padding[1]) } : itemTypeOf(fieldDescr, source, depth + 1);
    const repeats = product(shape ?? []);
    if (
      columns.length + repeats * (item.columns.length || 1) > MAX_COLUMNS ||
      itemBytes + repeats * item.itemBytes > MAX_ITEM_BYTES
    ) {
      throw new UnsupportedError(`${source} has records beyond the limit of ${MAX_COLUMNS} numbers or 1 MiB each.`);
    }
    for (let repeat = 0; repeat < repeats; repeat++) {
      for (const column of item.columns) {
        const path = [name, shape ? String(repeat) : '', column.name].filter(Boolean).join('.');
        columns.push({ ...column, name: path, byteOffset: itemBytes + column.byteOffset });
      }
      itemBytes += item.itemBytes;
    }
  }
  if (columns.length === 0 || new Set(columns.map(({ name }) => name)).size < columns.length) {
    throw new InputError(`${source} has a damaged header: its records have no fields, or two of one name.`);
  }
  return { columns, itemBytes };
}

/** `head` is the start of a file of `totalBytes`, up to `MAX_NPY_HEADER_BYTES`. */
export function parseNpyHeader(head: Buffer, totalBytes: number, source: string): ArrayLayout & { dataOffset: number } {
  if (head.toString('latin1', 0, NPY_MAGIC.length) !== NPY_MAGIC) {
    throw new InputError(`${source} is not a NumPy file.`);
  }
  const truncated = (): InputError => new InputError(`${source} is truncated: it ends within its header.`);
  if (head.length < 12) throw truncated();
  const version = head[6];
  if (version < 1 || version > 3) {
    throw new UnsupportedError(`${source} is in version ${version} of the NumPy format; 1 to 3 are read.`);
  }
  const lengthBytes = version === 1 ? 2 : 4;
  const dataOffset = 8 + lengthBytes + head.readUIntLE(8, lengthBytes);
  if (dataOffset > totalBytes) throw truncated();
  if (dataOffset > head.length) throw new UnsupportedError(`${source} has a header beyond the limit of 64 KiB.`);

  const text = head.toString(version === 3 ? 'utf8' : 'latin1', 8 + lengthBytes, dataOffset);
  const header = headerSchema.safeParse(parsePythonLiteral(text)).data;
  if (!header) {
    throw new InputError(`${source} has a damaged header: it must give "descr", "fortran_order" and "shape".`);
  }
  const { shape } = header;
  const item = itemTypeOf(header.descr, source);
  const [claimed, held] = [product(shape) * item.itemBytes, totalBytes - dataOffset];
  if (claimed !== held) {
    const cause = claimed > held ? 'is truncated' : 'holds more than one array, or is damaged';
    throw new InputError(`${source} ${cause}: its header claims ${claimed} bytes of data, and it holds ${held}.`);
  }
  const fortranOrder = header.fortran_order && held > 0 && shape.filter((extent) => extent > 1).length > 1;
  return { ...item, shape, fortranOrder, dataOffset };
}

export function openNpy(path: string): StoredArray {
  const { dataOffset, ...layout } = withFile(path, (file) =>
    parseNpyHeader(file.peek(0, MAX_NPY_HEADER_BYTES), file.size, path),
  );
  return { ...layout, source: path, open: () => fileReader(path, dataOffset) };
}

/** NumPy's name for a type, such as `<f4`. */
export function descrOf(type: ElementType): string {
  return `${ELEMENT_BYTES[type] === 1 ? '|' : '<'}${type[0]}${ELEMENT_BYTES[type]}`;
}

/** The field's `[i, j, k]` becomes NumPy's `[k, j, i]`, and its components a record's fields. */
export function encodeNpy(field: Field): Buffer {
  const { type, components } = field;
  const cells = cellCount(field);
  const shape = field.shape?.toReversed() ?? [cells];
  const scalar = `'${descrOf(type)}'`;
  const descr = components
    ? `[${components.map((name) => `(${JSON.stringify(name)}, ${scalar})`).join(', ')}]`
    : scalar;
  const text = `{'descr': ${descr}, 'fortran_order': False, 'shape': (${shape.join(', ')}${shape.length === 1 ? ',' : ''}), }`;
  const textBytes = Buffer.byteLength(text);
  const [version, lengthBytes] = textBytes === text.length && textBytes < 2 ** 15 ? [1, 2] : [3, 4];
  const textOffset = 8 + lengthBytes;
  const header = Buffer.alloc(roundUp(textOffset + textBytes + 1, DATA_ALIGNMENT), ' ');
  header.write(`${NPY_MAGIC}${String.fromCharCode(version, 0)}`, 'latin1');
  header.writeUIntLE(header.length - textOffset, 8, lengthBytes);
  header.write(text, textOffset);
  header.write('\n', header.length - 1);
  return Buffer.concat([header, field.planar ? interleaved(field, cells) : field.bytes]);
}

function interleaved(field: Field, cells: number): Uint8Array {
  const bytes = new Uint8Array(field.bytes.length);
  const size = ELEMENT_BYTES[field.type];
  for (const [component, part] of splitComponents(field).entries()) {
    const to = { bytes, byteOffset: component * size, byteStride: bytes.length / cells };
    copyStrided({ bytes: part.bytes, byteOffset: 0, byteStride: size }, to, size, cells);
  }
  return bytes;
}
