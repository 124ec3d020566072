// Rewrites a shader so that its timing, the placing of its invocations and its stray accesses depend on a seed.
// The seed is an immediate, so one pipeline serves every run, and the driver fuses its floats in one way only.

import { roundUp } from '../numeric/multiples.js';
import { workgroupBytes } from '../wgsl/reflect.js';
import { entryPointNode, parseShader, type Shader, specialize } from '../wgsl/shader.js';
import { attributeOf, type FunctionNode } from '../wgsl/syntax/nodes.js';
import { unsupported } from '../wgsl/syntax/source.js';
import { type Program, walk } from '../wgsl/tree.js';
import { typeName } from '../wgsl/types.js';
import { redirectStrayIndices } from './bounds.js';
import { addDelays, STALL_BYTES } from './delays.js';
import { Edits } from './edits.js';
import { permuteIds } from './ids.js';
import { Sharing } from './sharing.js';

export interface StressInput {
  code: string;
  file: string;
  entryPoint?: string;
  constants: Record<string, number>;
}

export interface StressedShader {
  /** Has only the one entry point. Every line is where it was. */
  code: string;
  /** Where among the immediates it reads its seed. Absent if the shader's own leave no room: then the seed is fixed. */
  seedOffset?: number;
}

export type StressLimits = Pick<GPUSupportedLimits, 'maxComputeWorkgroupStorageSize' | 'maxImmediateSize'>;

export const SEED_BYTES = 4;

/** The predeclared names that added code uses. */
const NEEDED_NAMES = `u32 i32 vec3 atomic private workgroup immediate select countLeadingZeros atomicXor
  subgroupBroadcastFirst`.split(/\s+/);

const HASH = `
fn $hash(value: u32) -> u32 {
  let mixed = (value ^ (value >> 16u)) * 0x9e3779b1u;
  let remixed = (mixed ^ (mixed >> 15u)) * 0x85ebca6bu;
  return remixed ^ (remixed >> 16u);
}`;

/** Other entry points share the changed functions, but not the variables that those now use. */
function removeOtherEntryPoints(shader: Shader, kept: FunctionNode, edits: Edits): void {
  for (const node of shader.declarations.values()) {
    if (node.kind !== 'fn' || node === kept) continue;
    if (!['compute', 'vertex', 'fragment'].some((stage) => attributeOf(node, stage))) continue;
    edits.replace({ start: node.attributes[0].span.start, end: node.body.span.end }, '');
  }
}

/** An entry point has one immediate variable at most, so the shader's own becomes a member beside the seed. */
function addSeed(program: Program, edits: Edits, limits: StressLimits): { declarations: string; seedOffset?: number } {
  const own = program.variables.find(({ space }) => space === 'immediate');
  const seedOffset = roundUp(own?.type.size ?? 0, SEED_BYTES);
  if (roundUp(seedOffset + SEED_BYTES, own?.type.alignment ?? 1) > (limits.maxImmediateSize ?? 0)) {
    return { declarations: 'fn $seed() -> u32 { return 0x2545f491u; }' };
  }
  for (const { body } of program.functions) {
    walk(body, (node) => {
      if (node.kind === 'variable' && node.declaration === own) edits.replace(node.span, '$immediates.own');
    });
  }
  const declarations = `
struct $Immediates { ${own ? `own: ${typeName(own.type)}, ` : ''}seed: u32 }
var<immediate> $immediates: $Immediates;
fn $seed() -> u32 { return $immediates.seed; }`;
  return { declarations, seedOffset };
}

/** `mayStall` is false for a software adapter, where stalls cost a hundredfold and reorder next to nothing. */
export function stressShader(
  { code, file, entryPoint, constants }: StressInput,
  limits: StressLimits,
  mayStall = true,
): StressedShader {
  const shader = parseShader(code, file);
  const program = specialize(shader, entryPoint, constants);
  const node = entryPointNode(shader, entryPoint);
  const hider = NEEDED_NAMES.map((name) => shader.declarations.get(name)?.identifier).find(Boolean);
  if (hider) throw unsupported(shader, hider.span, `stress on a shader that redeclares "${hider.name}"`);

  let prefix = 'stress_';
  while (code.includes(prefix)) prefix += 'x';
  const edits = new Edits(code, prefix);
  const sharing = new Sharing(program);
  const hasDelays = mayStall && workgroupBytes(program) + STALL_BYTES <= limits.maxComputeWorkgroupStorageSize;
  removeOtherEntryPoints(shader, node, edits);
  const seed = addSeed(program, edits, limits);
  const declarations = [
    seed.declarations,
    HASH,
    permuteIds(program, node, sharing, edits, hasDelays),
    hasDelays ? addDelays(program, sharing, edits) : '',
    redirectStrayIndices(program, edits),
  ];
  edits.insert(code.length, `\n${declarations.join('\n')}\n`);
  return { code: edits.applied(), seedOffset: seed.seedOffset };
}
