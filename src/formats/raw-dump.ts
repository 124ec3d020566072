// Raw dumps: bare values with no header, whose type and shape the user must give.
import { InputError, UnsupportedError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { viewOf } from '../numeric/elements.js';
import { ELEMENT_BYTES, type ElementType, product } from '../numeric/field.js';
import { fileSize, MAX_LOADED_BYTES, withFile } from './binary-file.js';
import { descrOf, itemTypeOf } from './npy.js';
import { fileReader, type ItemType, type StoredArray } from './stored-array.js';

export interface RawLayout {
  /** `f32` as in WGSL, or `float32` or `f4` as in NumPy. A leading `>` means big-endian. */
  dtype: string;
  /** Last index fastest. By default, flat. */
  shape?: number[];
}

const NUMPY_KINDS: Record<string, string> = { f: 'float', i: 'int', u: 'uint' };

/** `i8` and `u8` are bytes, as everywhere in detcheck; NumPy's eight-byte types are `<i8` and `<u8`. */
const DESCR_OF_NAME = new Map<string, string>([
  ...(Object.keys(ELEMENT_BYTES) as ElementType[]).flatMap((type) =>
    [type, NUMPY_KINDS[type[0]] + type.slice(1)].map((name): [string, string] => [name, descrOf(type).slice(1)]),
  ),
  ['complex64', 'c8'],
  ['complex128', 'c16'],
]);

export function rawItemType(dtype: string): ItemType {
  const [, order, name] = /^([<>]?)(.*)$/s.exec(dtype) ?? [];
  const isNumpyCode = /^(f[248]|c8|c16|[iu][124])$/.test(name) || (order !== '' && /^[iu]8$/.test(name));
  const descr = isNumpyCode ? name : DESCR_OF_NAME.get(name);
  if (!descr) throw new InputError(unknownName('type', dtype, [...DESCR_OF_NAME.keys()]));
  return itemTypeOf(order + descr, '--dtype');
}

export function openRawDump(path: string, { dtype, shape }: RawLayout): StoredArray {
  const item = rawItemType(dtype);
  const size = fileSize(path);
  const needed = shape && product(shape) * item.itemBytes;
  if (shape && size !== needed) {
    const hint = needed === 2 * size ? ', half of what is needed' : '';
    throw new InputError(`${path} holds ${size} bytes${hint}: ${shape.join(' × ')} values of ${dtype} take ${needed}.`);
  }
  if (size % item.itemBytes !== 0) {
    throw new InputError(`${path} holds ${size} bytes, which is no whole number of ${dtype} values.`);
  }
  return {
    ...item,
    shape: shape ?? [size / item.itemBytes],
    fortranOrder: false,
    source: path,
    open: () => fileReader(path, 0),
  };
}

/** Loads a little-endian dump. With `count`, a file of any other length is an error that names it. */
export function readRawDump<Type extends Exclude<ElementType, 'f16'>>(
  path: string,
  type: Type,
  count?: number,
): ReturnType<typeof viewOf<Type>> {
  const { shape, itemBytes } = openRawDump(path, { dtype: type, shape: count === undefined ? undefined : [count] });
  if (shape[0] * itemBytes > MAX_LOADED_BYTES) {
    throw new UnsupportedError(`${path} is over the limit of 2 GiB for a loaded dump.`);
  }
  return viewOf(
    type,
    withFile(path, (file) => file.readInto(new Uint8Array(file.size), 0)),
  );
}
