// Types the built-ins that are not pure functions of values: atomics, barriers, subgroups, textures and buffers.
import type { CallNode } from '../syntax/nodes.js';
import type { AtomicName, BarrierName, Expression, SubgroupName, TextureFunctionName } from '../tree.js';
import {
  BOOL,
  F32,
  isInteger,
  type PointerType,
  structOf,
  type TextureType,
  type Type,
  U32,
  VOID,
  vectorOf,
} from '../types.js';
import type { Context } from './context.js';
import { BUILTIN_STRUCT_PREFIX, concretize, convertLeaf, convertTo, isConstructible } from './conversions.js';
import { noOverload, resolveOverload, type Signature } from './overloads.js';
import { resolveType, templateOf } from './type-names.js';

/** Gives undefined if the arguments do not fit. */
type Rule = (context: Context, node: CallNode, args: Expression[]) => Expression | undefined;

function pointerIn([first]: Expression[]): PointerType | undefined {
  return first?.type.kind === 'pointer' ? first.type : undefined;
}

function atomic(operandCount: number, resultOf: (element: Type) => Type): Rule {
  return (context, { callee, span }, args) => {
    const store = pointerIn(args)?.store;
    if (store?.kind !== 'atomic' || args.length !== operandCount + 1) return undefined;
    const converted = args.map((arg, i) => (i === 0 ? arg : convertTo(context, arg, store.element)));
    return { kind: 'atomic', type: resultOf(store.element), span, name: callee.name as AtomicName, args: converted };
  };
}

function exchangeResult(element: Type): Type {
  return structOf(`${BUILTIN_STRUCT_PREFIX}atomic_compare_exchange_result`, [
    { name: 'old_value', type: element },
    { name: 'exchanged', type: BOOL },
  ]);
}

const barrier: Rule = (_, { callee, span }, args) =>
  args.length === 0 ? { kind: 'barrier', type: VOID, span, name: callee.name as BarrierName } : undefined;

const uniformLoad: Rule = (_, { span }, args) => {
  const memory = pointerIn(args);
  if (memory?.space !== 'workgroup' || args.length !== 1) return undefined;
  const type = memory.store.kind === 'atomic' ? memory.store.element : memory.store;
  return isConstructible(type) ? { kind: 'uniformLoad', type, span, pointer: args[0] } : undefined;
};

function length(kind: 'array' | 'buffer'): Rule {
  return (_, { span }, args) =>
    args.length === 1 && pointerIn(args)?.store.kind === kind
      ? { kind: 'length', type: U32, span, pointer: args[0] }
      : undefined;
}

function view(numberCount: number): Rule {
  return (context, { callee, span }, args) => {
    const memory = pointerIn(args);
    const numbers = args.slice(1).map((arg) => convertLeaf(context, arg, U32));
    const areIntegers = numbers.every(({ type }) => type.kind === 'scalar' && isInteger(type));
    if (memory?.store.kind !== 'buffer' || numbers.length !== numberCount || !areIntegers) return undefined;
    const type = { ...memory, store: resolveType(context, templateOf(context, callee, 1)[0]) };
    return { kind: 'view', type, span, pointer: args[0], byteOffset: numbers[0], byteSize: numbers[1] };
  };
}

function subgroup(domain: Signature['domain'], ...overloads: string[]): Rule {
  return (context, { callee, span }, args) => {
    const name = callee.name as SubgroupName;
    return {
      kind: 'subgroup',
      span,
      name,
      ...resolveOverload(context, name, { domain, overloads }, args, span, false),
    };
  };
}

function texture(resultOf: (texture: TextureType) => Type): Rule {
  return (context, { callee, span }, args) => {
    const name = callee.name as TextureFunctionName;
    const handle = args[name === 'textureGather' && args[0]?.type.kind === 'scalar' ? 1 : 0]?.type;
    if (handle?.kind !== 'texture') return undefined;
    const coordinateCount = handle.dimension.endsWith('array') ? 2 : 1;
    const hasLevel = handle.flavor === 'sampled' || handle.flavor === 'depth';
    if (name === 'textureLoad' && args.length !== 1 + coordinateCount + Number(hasLevel)) return undefined;
    if (name === 'textureStore' && args.length !== 2 + coordinateCount) return undefined;
    const converted = args.map((arg, i) =>
      name === 'textureStore' && i === args.length - 1
        ? convertTo(context, arg, channelsOf(handle))
        : concretize(context, arg),
    );
    return { kind: 'texture', type: resultOf(handle), span, name, args: converted };
  };
}

function channelsOf({ channel }: TextureType): Type {
  return vectorOf(channel, 4);
}

function texelOf(texture: TextureType): Type {
  return texture.flavor === 'depth' ? F32 : channelsOf(texture);
}

function extentOf({ dimension }: TextureType): Type {
  return dimension === '1d' ? U32 : vectorOf(U32, dimension === '3d' ? 3 : 2);
}

const FAMILIES: [names: string, rule: Rule][] = [
  ['atomicLoad', atomic(0, (element) => element)],
  ['atomicStore', atomic(1, () => VOID)],
  ['atomicAdd atomicSub atomicMax atomicMin atomicAnd atomicOr atomicXor atomicExchange', atomic(1, (type) => type)],
  ['atomicCompareExchangeWeak', atomic(2, exchangeResult)],
  ['workgroupBarrier storageBarrier textureBarrier', barrier],
  ['workgroupUniformLoad', uniformLoad],
  ['arrayLength', length('array')],
  ['bufferLength', length('buffer')],
  ['bufferView', view(1)],
  ['bufferArrayView', view(2)],
  ['subgroupAdd subgroupInclusiveAdd subgroupExclusiveAdd subgroupMin subgroupMax', subgroup('numeric', 'T : T')],
  ['subgroupMul subgroupInclusiveMul subgroupExclusiveMul subgroupBroadcastFirst', subgroup('numeric', 'T : T')],
  ['quadSwapX quadSwapY quadSwapDiagonal', subgroup('numeric', 'T : T')],
  ['subgroupAnd subgroupOr subgroupXor', subgroup('bits', 'T : T')],
  ['subgroupAll subgroupAny', subgroup('any', 'S<bool> : S<bool>')],
  ['subgroupBallot', subgroup('any', 'S<bool> : vec4<u32>')],
  ['subgroupElect', subgroup('any', ': S<bool>')],
  ['subgroupBroadcast subgroupShuffle quadBroadcast', subgroup('numeric', 'T S<u32> : T', 'T S<i32> : T')],
  ['subgroupShuffleUp subgroupShuffleDown subgroupShuffleXor', subgroup('numeric', 'T S<u32> : T')],
  ['textureLoad textureSampleLevel textureSampleGrad textureSampleCompareLevel', texture(texelOf)],
  ['textureGather textureGatherCompare textureSampleBaseClampToEdge', texture(channelsOf)],
  ['textureStore', texture(() => VOID)],
  ['textureDimensions', texture(extentOf)],
  ['textureNumLayers textureNumLevels textureNumSamples', texture(() => U32)],
];

const RULES = new Map(FAMILIES.flatMap(([names, rule]) => names.split(' ').map((name) => [name, rule])));

/** Undefined if the name is not one of these built-ins. */
export function resolveEffect(context: Context, node: CallNode, args: Expression[]): Expression | undefined {
  const rule = RULES.get(node.callee.name);
  const call = rule?.(context, node, args);
  if (rule && !call) throw noOverload(context, node.callee.name, args, node.span);
  return call;
}
