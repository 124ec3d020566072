// Chooses among the overloads of an operator or a built-in, and converts its arguments.
//
// An overload is written `parameters : result`. `S` is a scalar and `T` a scalar or a vector; `vecN` and `matCxR`
// have a letter or a digit for each size. All share one scalar type, unless they name theirs, as `T<bool>` does.
// A result such as `fract=T whole=T` is a struct.
import type { Span } from '../../base/source.js';
import type { Domain, Operation } from '../operations/algebra.js';
import type { Expression } from '../tree.js';
import {
  ABSTRACT_FLOAT,
  ABSTRACT_INT,
  BOOL,
  isFloat,
  isInteger,
  leafOf,
  matrixOf,
  SCALARS,
  type ScalarKind,
  type ScalarType,
  structOf,
  type Type,
  typeName,
  U32,
  vectorOf,
} from '../types.js';
import { isConstant } from './constants.js';
import type { Context } from './context.js';
import { BUILTIN_STRUCT_PREFIX, commonScalar, convertLeaf, convertsTo } from './conversions.js';

export type Signature = Pick<Operation, 'domain' | 'overloads'>;

interface Pattern {
  member?: string;
  shape: 'S' | 'T' | 'vec' | 'mat';
  columns: string;
  rows: string;
  scalar?: ScalarType;
}

interface Overload {
  parameters: Pattern[];
  results: Pattern[];
}

/** What each letter stands for. */
type Sizes = Record<string, number>;

const IN_DOMAIN: Record<Domain, (type: ScalarType) => boolean> = {
  any: () => true,
  numeric: (type) => type !== BOOL,
  signed: (type) => type !== BOOL && type !== U32,
  float: isFloat,
  integer: isInteger,
  bits: isInteger,
  logical: (type) => !isFloat(type),
};

const parsedOverloads = new Map<string, Overload>();

function parsePattern(text: string): Pattern {
  const match = /^(?:(\w+)=)?(S|T|vec|mat)(\w)?(?:x(\w))?(?:<(\w+)>)?$/.exec(text) as RegExpExecArray;
  const [, member, shape, columns = 'T', rows, scalar] = match;
  return { member, shape: shape as Pattern['shape'], columns, rows, scalar: SCALARS[scalar as ScalarKind] };
}

function overloadOf(text: string): Overload {
  let overload = parsedOverloads.get(text);
  if (!overload) {
    const [parameters, results] = text.split(':').map((side) => (side.match(/\S+/g) ?? []).map(parsePattern));
    overload = { parameters, results };
    parsedOverloads.set(text, overload);
  }
  return overload;
}

function newSizes(): Sizes {
  return { 2: 2, 3: 3, 4: 4, T: 0, N: 0, C: 0, R: 0 };
}

function bindSize(sizes: Sizes, letter: string, size: number): boolean {
  sizes[letter] ||= size;
  return sizes[letter] === size;
}

function matchesShape({ shape, columns, rows }: Pattern, type: Type, sizes: Sizes): boolean {
  if (type.kind === 'scalar') return shape === 'S' || (shape === 'T' && bindSize(sizes, columns, 1));
  if (type.kind === 'vector') return (shape === 'T' || shape === 'vec') && bindSize(sizes, columns, type.count);
  if (type.kind !== 'matrix' || shape !== 'mat') return false;
  return bindSize(sizes, columns, type.count) && bindSize(sizes, rows, type.element.count);
}

/** The shared scalar type, if the arguments fit. */
function match(parameters: Pattern[], args: Expression[], sizes: Sizes): ScalarType | undefined {
  if (parameters.length !== args.length) return undefined;
  let shared: ScalarType | undefined;
  for (let i = 0; i < args.length; i++) {
    if (!matchesShape(parameters[i], args[i].type, sizes)) return undefined;
    const leaf = leafOf(args[i].type) as ScalarType;
    const { scalar } = parameters[i];
    if (!scalar) shared = commonScalar(shared ?? leaf, leaf);
    if (scalar ? !convertsTo(leaf, scalar) : !shared) return undefined;
  }
  return shared ?? ABSTRACT_INT;
}

function typeOf({ shape, columns, rows, scalar }: Pattern, shared: ScalarType, sizes: Sizes): Type {
  const leaf = scalar ?? shared;
  if (shape === 'mat') return matrixOf(leaf, sizes[columns], sizes[rows]);
  return shape === 'S' || sizes[columns] === 1 ? leaf : vectorOf(leaf, sizes[columns]);
}

export function noOverload(context: Context, name: string, args: Expression[], span: Span): Error {
  const types = args.slice(0, 16).map((arg) => typeName(arg.type));
  return context.invalid(span, `"${name}" cannot be applied to (${types.join(', ')}).`);
}

/** The converted arguments and the result type. Abstract numbers stay abstract only if the call is folded. */
export function resolveOverload(
  context: Context,
  name: string,
  { domain, overloads }: Signature,
  args: Expression[],
  span: Span,
  isFolded = args.every(isConstant),
): { args: Expression[]; type: Type } {
  for (const text of overloads) {
    const { parameters, results } = overloadOf(text);
    const sizes = newSizes();
    const common = match(parameters, args, sizes);
    if (!common) continue;
    const least = common === ABSTRACT_INT && domain === 'float' ? ABSTRACT_FLOAT : common;
    const shared = isFolded && domain !== 'bits' ? least : SCALARS[least.scalar];
    if (!IN_DOMAIN[domain](shared)) break;
    const converted = args.map((arg, i) => convertLeaf(context, arg, parameters[i].scalar ?? shared));
    if (results.length === 1) return { args: converted, type: typeOf(results[0], shared, sizes) };
    const members = results.map((result) => ({ name: result.member as string, type: typeOf(result, shared, sizes) }));
    return { args: converted, type: structOf(`${BUILTIN_STRUCT_PREFIX}${name}_result`, members) };
  }
  throw noOverload(context, name, args, span);
}
