// Resolves the names of types, predeclared and the shader's own.
import type { Span } from '../../base/source.js';
import { MAX_NESTING, MAX_TYPE_BYTES } from '../limits.js';
import { attributeOf, type ExpressionNode, type NameNode, type StructNode } from '../syntax/nodes.js';
import {
  type Access,
  type AddressSpace,
  arrayOf,
  F32,
  I32,
  isFloat,
  isInteger,
  matrixOf,
  NO_LAYOUT,
  pointerTo,
  SCALARS,
  type ScalarKind,
  type ScalarType,
  structOf,
  type TextureDimension,
  type TextureType,
  type Type,
  U32,
  vectorOf,
} from '../types.js';
import { SUFFIXES } from './constants.js';
import type { Context } from './context.js';
import { resolveAttribute, resolveCount } from './expressions.js';

const SPACES: AddressSpace[] = ['function', 'private', 'workgroup', 'uniform', 'storage', 'immediate'];
const ACCESS_MODES: Access[] = ['read', 'write', 'read_write'];
const VECTOR_OR_MATRIX = /^(?:vec([234])|mat([234])x([234]))([iufh]?)$/;
const TEXTURE = /^texture_(?:external|(storage_|depth_)?(multisampled_)?(1d|2d|2d_array|3d|cube|cube_array))$/;

const nestingOf = new WeakMap<Type, number>();

/** A word with a fixed meaning in its place, such as an address space or the name of a built-in input. */
export function enumerant<Word extends string>(
  context: Context,
  node: ExpressionNode,
  what: string,
  words?: readonly Word[],
): Word {
  if (node.kind !== 'name') throw context.invalid(node.span, `Expected the name of the ${what}.`);
  if (words?.includes(node.name as Word) === false) throw context.unsupported(node.span, `the ${what} "${node.name}"`);
  return node.name as Word;
}

export function resolveSpace(
  context: Context,
  spaceNode: ExpressionNode,
  accessNode: ExpressionNode | undefined,
): { space: AddressSpace; access: Access } {
  const space = enumerant(context, spaceNode, 'address space', SPACES);
  if (accessNode) return { space, access: enumerant(context, accessNode, 'access mode', ACCESS_MODES) };
  return { space, access: space === 'storage' || space === 'uniform' || space === 'immediate' ? 'read' : 'read_write' };
}

export function templateOf(context: Context, node: NameNode, least: number, most = least): ExpressionNode[] {
  const template = node.template ?? [];
  if (template.length >= least && template.length <= most) return template;
  const count = least === most ? least : `${least} or ${most}`;
  throw context.invalid(node.span, `"${node.name}" takes ${count} template arguments.`);
}

function scalarArgument(context: Context, node: NameNode, allows?: (type: ScalarType) => boolean): ScalarType {
  const type = resolveType(context, templateOf(context, node, 1)[0]);
  if (type.kind === 'scalar' && allows?.(type) !== false) return type;
  throw context.invalid(node.span, `"${node.name}" cannot hold this type.`);
}

/** Checks an array or a struct, whose members or element are `parts`. */
export function checkComposite(context: Context, type: Type, parts: Type[], span: Span): Type {
  if (!parts.every((part) => part.size > 0 || part.kind === 'array' || part.kind === 'struct')) {
    throw context.invalid(span, 'An array or a struct can hold only plain data.');
  }
  const nesting = 1 + parts.reduce((most, part) => Math.max(most, nestingOf.get(part) ?? 0), 0);
  if (nesting > MAX_NESTING) throw context.unsupported(span, `types nested deeper than ${MAX_NESTING}`);
  if (type.size > MAX_TYPE_BYTES) throw context.unsupported(span, `a type of more than ${MAX_TYPE_BYTES} bytes`);
  nestingOf.set(type, nesting);
  return type;
}

export function resolveStruct(context: Context, { identifier, members }: StructNode): Type {
  const fields = members.map((member) => ({
    name: member.name,
    type: resolveType(context, member.type),
    size: resolveAttribute(context, attributeOf(member, 'size'), 1),
    alignment: resolveAttribute(context, attributeOf(member, 'align'), 1),
  }));
  const parts = fields.map((field) => field.type);
  return checkComposite(context, structOf(identifier.name, fields), parts, identifier.span);
}

function textureType(context: Context, node: NameNode, match: RegExpExecArray): TextureType {
  const [name, prefix, multisampled, dimension] = match;
  const texture: TextureType = {
    kind: 'texture',
    ...NO_LAYOUT,
    name,
    flavor: dimension ? 'depth' : 'external',
    dimension: (dimension ?? '2d') as TextureDimension,
    multisampled: multisampled !== undefined,
    channel: F32,
    access: 'read',
  };
  if (!dimension || prefix === 'depth_') return texture;
  if (!prefix) return { ...texture, flavor: 'sampled', channel: scalarArgument(context, node) };
  const [formatNode, accessNode] = templateOf(context, node, 2);
  const format = enumerant<GPUTextureFormat>(context, formatNode, 'texel format');
  const channel = format.endsWith('uint') ? U32 : format.endsWith('sint') ? I32 : F32;
  const access = enumerant(context, accessNode, 'access mode', ACCESS_MODES);
  return { ...texture, flavor: 'storage', format, channel, access };
}

/** `inferred` is the scalar type of a vector or a matrix whose name leaves it out, as in `vec3(…)`. */
export function predeclaredType(context: Context, node: NameNode, inferred?: ScalarType): Type | undefined {
  const { name, span } = node;
  if (Object.hasOwn(SCALARS, name)) return SCALARS[name as ScalarKind];
  const shape = VECTOR_OR_MATRIX.exec(name);
  if (shape) {
    const [, count, columns, rows, suffix] = shape;
    const implied = SUFFIXES[suffix] ?? (node.template ? undefined : inferred);
    const scalar = implied ?? scalarArgument(context, node, count ? undefined : isFloat);
    return count ? vectorOf(scalar, Number(count)) : matrixOf(scalar, Number(columns), Number(rows));
  }
  switch (name) {
    case 'array': {
      const [elementNode, countNode] = templateOf(context, node, 1, 2);
      const element = resolveType(context, elementNode);
      if (element.size === 0) throw context.invalid(span, 'The elements of an array must have a fixed size.');
      return checkComposite(
        context,
        arrayOf(element, countNode && resolveCount(context, countNode, 1)),
        [element],
        span,
      );
    }
    case 'atomic':
      return { kind: 'atomic', element: scalarArgument(context, node, isInteger), size: 4, alignment: 4 };
    case 'ptr': {
      const [spaceNode, storeNode, accessNode] = templateOf(context, node, 2, 3);
      const { space, access } = resolveSpace(context, spaceNode, accessNode);
      const store = resolveType(context, storeNode);
      if (store.kind === 'pointer') throw context.invalid(span, 'A pointer cannot point to a pointer.');
      return pointerTo('pointer', space, access, store);
    }
    case 'buffer': {
      const [sizeNode] = templateOf(context, node, 0, 1);
      return { kind: 'buffer', size: sizeNode ? resolveCount(context, sizeNode, 1) : 0, alignment: 16 };
    }
    case 'sampler':
    case 'sampler_comparison':
      return { kind: 'sampler', ...NO_LAYOUT };
    default: {
      const texture = TEXTURE.exec(name);
      return texture ? textureType(context, node, texture) : undefined;
    }
  }
}

export function resolveType(context: Context, node: ExpressionNode): Type {
  if (node.kind !== 'name') throw context.invalid(node.span, 'Expected a type.');
  context.descend(node.span);
  const meaning = context.lookUp(node);
  if (meaning && meaning.kind !== 'type') throw context.invalid(node.span, `"${node.name}" is not a type.`);
  const type = meaning?.type ?? predeclaredType(context, node);
  if (!type) throw context.invalid(node.span, `Unknown type "${node.name}".`);
  context.ascend();
  return type;
}
