// Gives each invocation the ids of another, by a permutation that the dispatch's seed chooses.
import type { FunctionNode } from '../wgsl/syntax/nodes.js';
import type { BuiltinInputName, Program } from '../wgsl/tree.js';
import { typeName } from '../wgsl/types.js';
import type { Edits } from './edits.js';
import type { Sharing } from './sharing.js';

/** This many workgroups of a dispatch are disturbed, or one in `LEAST_SHARE` if that is more, to bound the cost. */
const DISTURBED_WORKGROUPS = 128;
const LEAST_SHARE = 32;
const STALLS_PER_INVOCATION = 3;

// On each axis an exchange of pairs and then a rotation: both permute any count, and neither divides.
const PERMUTE_WORKGROUP = `
fn $permute(group: vec3<u32>, count: vec3<u32>) -> vec3<u32> {
  let key = $seed() * vec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
  let partner = group ^ ((key >> vec3(8u)) & (vec3(0xffffffffu) >> countLeadingZeros(count - 1u)));
  let turned = select(group, partner, partner < count) + (((key >> vec3(16u)) * count) >> vec3(16u));
  return select(turned, turned - count, turned >= count);
}`;

/** The product of a number's distinct prime factors. One more than a multiple of it has no factor in common with it. */
function radical(number: number): number {
  let product = 1;
  for (let factor = 2, rest = number; rest > 1; factor++) {
    if (rest % factor === 0) product *= factor;
    while (rest % factor === 0) rest /= factor;
  }
  return product;
}

/** `$enter` starts some workgroups late, sets the invocation's stalls, and returns its new local index. */
function enterFunction(invocations: number, sharing: Sharing, hasDelays: boolean): string {
  // Lanes that run in lockstep wait for their slowest, so a delay is mostly chosen for 32 of them at once.
  const team = sharing.usesSubgroups
    ? 'subgroupBroadcastFirst(lane)'
    : '(lane >> ((0x55555630u >> (($seed() >> 1u) & 28u)) & 15u))';
  const moved = `(lane * (1u + ${radical(invocations)}u * ((key >> 4u) & 511u)) + (key >> 13u)) % ${invocations}u`;
  // Only a small dispatch needs late starts: in a large one the workgroups take turns anyway.
  const delays = `
  $arm(key + ${team}, select(0u, ${STALLS_PER_INVOCATION}u, isDisturbed));
  if ((total <= ${DISTURBED_WORKGROUPS}u) & ((key & 0x300u) == 0u)) { $stall((key >> 10u) & 511u); }`;
  return `
fn $enter(group: vec3<u32>, count: vec3<u32>, lane: u32) -> u32 {
  let key = $hash($seed() + group.x + (group.y << 11u) + (group.z << 22u));
  let total = count.x * count.y * count.z;
  let isAmongFew = (total < ${DISTURBED_WORKGROUPS * LEAST_SHARE}u) & ((key >> 22u) * total < ${DISTURBED_WORKGROUPS << 10}u);
  let isDisturbed = isAmongFew | (key % ${LEAST_SHARE}u == 0u);
  ${hasDelays ? delays : ''}
  return ${sharing.usesSubgroups || sharing.mayWait ? 'lane' : `select(lane, ${moved}, isDisturbed)`};
}`;
}

/**
 * Replaces the entry point's parameters with `let` declarations. The workgroup's id is computed from uniform values
 * alone, so barriers under conditions on it stay valid. Returns the declarations that the edits need.
 */
export function permuteIds(
  program: Program,
  node: FunctionNode,
  sharing: Sharing,
  edits: Edits,
  hasDelays: boolean,
): string {
  const [x, y, z] = program.workgroupSize;
  const derived: Partial<Record<BuiltinInputName, string>> = {
    num_workgroups: '$count',
    workgroup_id: '$group',
    workgroup_index: '$group.x + $count.x * ($group.y + $count.y * $group.z)',
    local_invocation_index: '$lane',
    local_invocation_id: '$local',
    global_invocation_id: '$global',
    global_invocation_index: `$global.x + $count.x * ${x}u * ($global.y + $count.y * ${y}u * $global.z)`,
  };
  const parameters = [
    '@builtin(workgroup_id) $real_group: vec3<u32>',
    '@builtin(num_workgroups) $count: vec3<u32>',
    '@builtin(local_invocation_index) $real_lane: u32',
    ...program.inputs.flatMap(({ builtin }) => (derived[builtin] ? [] : [`@builtin(${builtin}) $${builtin}: u32`])),
  ];
  const originals = program.entryPoint.parameters.map((parameter) => {
    const inputs = program.inputs.filter((input) => input.parameter === parameter);
    const values = inputs.map(({ builtin }) => derived[builtin] ?? `$${builtin}`);
    return `let ${parameter.name} = ${parameter.type.kind === 'struct' ? typeName(parameter.type) : ''}(${values});`;
  });
  const prologue = [
    `let $group = ${sharing.mayWait ? '$real_group' : '$permute($real_group, $count)'};`,
    'let $lane = $enter($group, $count, $real_lane);',
    `let $local = vec3($lane % ${x}u, $lane / ${x}u % ${y}u, $lane / ${x * y}u);`,
    `let $global = $group * vec3(${x}u, ${y}u, ${z}u) + $local;`,
    ...originals,
  ];
  edits.replace(node.parameterSpan, `(${parameters.join(', ')})`);
  edits.insert(node.body.span.start + 1, prologue.join(' '));
  return PERMUTE_WORKGROUP + enterFunction(x * y * z, sharing, hasDelays);
}
