// Texture functions that need no sampler.
import { UnsupportedError } from '../../base/errors.js';
import { siteOf } from '../../base/source.js';
import type { Expression, ExpressionOf } from '../../wgsl/tree.js';
import { leafOf, type ScalarType, scalarCount, type TextureType, U32 } from '../../wgsl/types.js';
import type { Code } from '../hooks.js';
import { TEXEL_WORDS } from '../run/texture.js';
import { withSwitches } from './access.js';
import { Bounds } from './bounds.js';
import type { Context, TextureHandle } from './context.js';
import { type Guard, guardIndex } from './places.js';
import type { Scalar } from './scalars.js';

const SUPPORTED = new Set(['textureLoad', 'textureStore', 'textureDimensions', 'textureNumLayers', 'textureNumLevels']);

export function refuseUnsupportedTexture({ program }: Context, { name, args, span }: ExpressionOf<'texture'>): void {
  const { multisampled, flavor, name: typeName } = args[0].type as TextureType;
  if (SUPPORTED.has(name) && !multisampled && flavor !== 'external') return;
  const { file, line } = siteOf(program.file, program.code, span);
  const feature = SUPPORTED.has(name) ? typeName : name;
  throw new UnsupportedError(`${file}:${line}: the CPU engine does not support ${feature}. Run this kernel on a GPU.`);
}

/** `args` are those after the texture. */
export function lowerTexture(
  context: Context,
  call: ExpressionOf<'texture'>,
  { variable, code: texture }: TextureHandle,
  args: (readonly Scalar[])[],
): Scalar[] {
  const { builder, ops, hooks } = context;
  const { name, span } = call;
  const container = variable.type as TextureType;
  const levels = builder.compute('i', `${texture}.levelCount`);
  if (name === 'textureNumLevels') return [{ code: levels }];

  const guards: Guard[] = [];
  const guarded = (index: Scalar, { type }: Expression, length: Code): Code => {
    const checked = guardIndex(builder, index, leafOf(type) as ScalarType, { length, container, span });
    guards.push(...checked.guards);
    return checked.clamped;
  };
  const hasLevel = args.length > 0 && container.flavor !== 'storage';
  const level = hasLevel ? guarded(args[args.length - 1][0], call.args[args.length], levels) : '0';
  const size = [0, 1, 2].map((axis) => builder.compute('i', `${texture}.sizes[3*${level}+${axis}]`));
  if (name === 'textureDimensions') return size.slice(0, scalarCount(call.type)).map((code) => ({ code }));
  if (name === 'textureNumLayers') {
    return [ops.computed(U32, container.dimension === 'cube_array' ? `${size[2]}/6|0` : size[2])];
  }

  const position = args[0].map((coordinate, axis) => guarded(coordinate, call.args[1], size[axis]));
  if (container.dimension === '2d_array') position.push(guarded(args[1][0], call.args[2], size[2]));
  const [x, y = '0', z = '0'] = position;
  const texelIndex = builder.compute('i', `${x}+imul(${size[0]},${y}+imul(${size[1]},${z})|0)|0`);
  const kind = name === 'textureLoad' ? 'load' : 'store';
  const bounds = new Bounds(context, { guards, variable }, kind);
  const outside = guards.map((guard) => guard.outside).join('||');
  const words = builder.import(TEXEL_WORDS);
  const access = { variable, span, kind, level, texelIndex } as const;

  const transfer = (): Scalar[] => {
    if (kind === 'store') {
      builder.when(`!(${outside})`, () => {
        const values = args[args.length - 1].map((value) => ops.toWord(container.channel, value));
        const fill = values.map((word, channel) => `${words}[${channel}]=${word};`).join('');
        builder.effect(`${fill}${texture}.store(${texelIndex});`, 'true');
        builder.hook(hooks.texture?.({ ...access, changed: `${texture}.changed` }));
      });
      return [];
    }
    bounds.unlessDropped(() => builder.effect(`${texture}.load(${level},${texelIndex});`));
    const poll = container.access === 'read_write' ? { span, atomic: false } : undefined;
    const texel = Array.from({ length: scalarCount(call.type) }, (_, channel) =>
      ops.fromWord(container.channel, builder.read('i', `${words}[${channel}]`, poll)),
    );
    const heard = hooks.texture?.(access);
    if (heard) builder.when(`!(${outside})`, () => builder.hook(heard));
    return texel.map((value) => bounds.loaded(container.channel, value));
  };
  // All invocations pass their texels through the same four words.
  return withSwitches(context, variable, span, () => builder.indivisible(transfer));
}
