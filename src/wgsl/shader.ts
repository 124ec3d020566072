// The front end: parses a shader, and resolves what one of its compute entry points reaches.
// Dawn decides whether a shader is valid. This refuses what it cannot make sense of, but not every invalid program.
import { InputError } from '../base/errors.js';
import type { Launch } from '../base/launch.js';
import { unknownName } from '../base/suggest.js';
import { Context } from './resolve/context.js';
import { type Constants, overrideId, resolveDeclaration } from './resolve/declarations.js';
import { resolveAttribute, resolveCount } from './resolve/expressions.js';
import { enumerant } from './resolve/type-names.js';
import { parseModule } from './syntax/module.js';
import {
  attributeOf,
  type FieldNode,
  type FunctionNode,
  type ModuleNode,
  type StructNode,
  type ValueNode,
} from './syntax/nodes.js';
import { type Source, unsupported } from './syntax/source.js';
import {
  type BoundVariable,
  BUILTIN_INPUTS,
  type BuiltinInput,
  type BuiltinInputName,
  type FunctionDeclaration,
  type Program,
} from './tree.js';
import { type Type, typeName } from './types.js';

export type Shader = Source & ModuleNode;

const EXTENSIONS = new Set(
  `f16 subgroups subgroup_size_control clip_distances dual_source_blending primitive_index
  readonly_and_readwrite_storage_textures packed_4x8_integer_dot_product unrestricted_pointer_parameters
  pointer_composite_access uniform_buffer_standard_layout subgroup_id subgroup_uniformity texture_and_sampler_let
  texture_formats_tier1 linear_indexing immediate_address_space fragment_depth buffer_view
  swizzle_assignment`.split(/\s+/),
);

/** `file` names the shader in messages. */
export function parseShader(code: string, file: string): Shader {
  return { file, code, ...parseModule({ file, code }) };
}

export function computeEntryPoints(shader: Shader): string[] {
  return [...shader.declarations.values()]
    .filter((node) => node.kind === 'fn' && attributeOf(node, 'compute'))
    .map((node) => node.identifier.name);
}

function contextFor(shader: Shader, constants: Constants): Context {
  return new Context(shader, (context, declaration) => resolveDeclaration(context, declaration, constants));
}

/** `required` means that it has no default. */
export function overridesOf(shader: Shader): { name: string; id?: number; required: boolean }[] {
  const context = contextFor(shader, {});
  return [...shader.declarations.values()].flatMap((node) =>
    node.kind === 'override'
      ? [{ name: node.identifier.name, id: overrideId(context, node), required: !node.initializer }]
      : [],
  );
}

/** The variables that the host supplies, whether or not an entry point uses them. */
export function bindingNames(shader: Shader): string[] {
  return [...shader.declarations.values()]
    .filter((node) => node.kind === 'var' && (attributeOf(node, 'binding') || isImmediate(node)))
    .map((node) => node.identifier.name);
}

function isImmediate({ template }: ValueNode): boolean {
  return template?.[0]?.kind === 'name' && template[0].name === 'immediate';
}

function checkOverrideKeys(shader: Shader, constants: Constants): void {
  const keys = overridesOf(shader).map(({ name, id }) => String(id ?? name));
  const stray = Object.keys(constants).find((key) => !keys.includes(key));
  if (stray !== undefined) throw new InputError(`${shader.file}: ${unknownName('override', stray, keys)}`);
}

/** The entry point of that name, or else the only one. */
export function entryPointNode(shader: Shader, name: string | undefined): FunctionNode {
  const names = computeEntryPoints(shader);
  const fail = (message: string): Error => new InputError(`${shader.file}: ${message}`);
  if (names.length === 0) throw fail('There is no @compute entry point.');
  if (name === undefined && names.length > 1) throw fail(`Name one of the entry points: ${names.join(', ')}.`);
  if (name !== undefined && !names.includes(name)) throw fail(unknownName('compute entry point', name, names));
  return shader.declarations.get(name ?? names[0]) as FunctionNode;
}

function builtinOf(context: Context, field: FieldNode, type: Type): BuiltinInputName {
  const word = attributeOf(field, 'builtin')?.args[0];
  if (!word) throw context.invalid(field.span, `"${field.name}" needs a @builtin attribute.`);
  const builtin = enumerant(context, word, 'built-in input', BUILTIN_INPUTS);
  const expected = /subgroup|index/.test(builtin) ? 'u32' : 'vec3<u32>';
  if (typeName(type) !== expected) throw context.invalid(field.span, `${builtin} has type ${expected}.`);
  return builtin;
}

function inputsOf(context: Context, node: FunctionNode, entryPoint: FunctionDeclaration): BuiltinInput[] {
  return entryPoint.parameters.flatMap((parameter, i): BuiltinInput[] => {
    const { type } = parameter;
    if (type.kind !== 'struct') return [{ builtin: builtinOf(context, node.parameters[i], type), parameter }];
    const fields = (context.shader.declarations.get(type.name) as StructNode).members;
    return type.members.map((member, m) => ({
      builtin: builtinOf(context, fields[m], member.type),
      parameter,
      member,
    }));
  });
}

/** The program that a compute pipeline with this entry point and these overrides runs. */
export function specialize(shader: Shader, entryPointName: string | undefined, constants: Constants): Program {
  const extension = shader.extensions.find(({ name }) => !EXTENSIONS.has(name));
  if (extension) throw unsupported(shader, extension.span, `the extension "${extension.name}"`);
  const node = entryPointNode(shader, entryPointName);
  const context = contextFor(shader, constants);
  checkOverrideKeys(shader, constants);
  const sizes = attributeOf(node, 'workgroup_size')?.args ?? [];
  if (sizes.length === 0) throw context.invalid(node.identifier.span, 'This entry point needs a @workgroup_size.');
  const [x, y = 1, z = 1] = sizes.map((size) => resolveCount(context, size, 1));
  const entryPoint = context.lookUp(node.identifier) as FunctionDeclaration;
  const variables = context.reached.filter((meaning) => meaning.kind === 'variable');
  return {
    file: shader.file,
    code: shader.code,
    entryPoint,
    workgroupSize: [x, y, z],
    subgroupSize: resolveAttribute(context, attributeOf(node, 'subgroup_size'), 1),
    functions: context.reached.filter((meaning) => meaning.kind === 'function'),
    variables,
    bindings: variables
      .filter((variable): variable is BoundVariable => variable.group !== undefined && variable.binding !== undefined)
      .sort((a, b) => a.group - b.group || a.binding - b.binding),
    inputs: inputsOf(context, node, entryPoint),
  };
}

/** Parses a shader and specialises it, for a caller that needs only one of its entry points. */
export function programOf({
  code,
  file,
  entryPoint,
  constants,
}: Pick<Launch, 'code' | 'file' | 'constants'> & { entryPoint?: string }): Program {
  return specialize(parseShader(code, file), entryPoint, constants);
}
