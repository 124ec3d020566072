// A shader of 1,000 lines, with the mix of vectors, branches, loops and calls that simulation kernels have.
import type { Launch } from 'detcheck';

const stage = (index: number): string => `fn stage${index}(input: Cell, at: u32) -> Cell {
  var cell = input;
  let neighbour = cells[min(at + ${index + 1}u, arrayLength(&cells) - 1u)];
  let speed = length(cell.velocity - neighbour.velocity);
  var weight = 0.0;
  for (var round = 0u; round < params.rounds; round++) {
    weight += exp(-speed * f32(round)) / (1.0 + cell.density);
    if (weight > ${index + 2}.5) { break; }
  }
  if (cell.density > neighbour.density) {
    cell.density -= params.dt * weight * (cell.density - neighbour.density);
  } else {
    cell.velocity = mix(cell.velocity, neighbour.velocity, clamp(weight, 0.0, 1.0));
  }
  let slot = (at * ${2 * index + 3}u + (at >> 3u)) % 64u;
  cell.density = max(cell.density, params.floor * f32(slot));
  return cell;
}
`;

/** `salt` makes the text differ, so that no cache knows it. */
export function longShader(salt: number): Launch {
  const stages = Array.from({ length: 50 }, (_, index) => index);
  const code = `// ${salt}
struct Cell { velocity: vec3f, density: f32 }
struct Params { dt: f32, floor: f32, rounds: u32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> cells: array<Cell>;
@group(0) @binding(2) var<storage, read_write> next: array<Cell>;

${stages.map(stage).join('\n')}
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var cell = cells[id.x];
${stages.map((index) => `  cell = stage${index}(cell, id.x);`).join('\n')}
  next[id.x] = cell;
}`;
  const bindings = [0, 1, 2].map((binding) => ({
    group: 0,
    binding,
    resource: { kind: 'buffer' as const, bytes: new Uint8Array(16) },
  }));
  return { code, file: 'long.wgsl', entryPoint: 'main', constants: {}, workgroups: [1, 1, 1], bindings };
}
