// Small scenarios written into a scratch folder, and run through the command.
import { detcheck, scratch } from './cli.js';

/** A kernel over `x` (read-only) and `y`, with 64 invocations a workgroup; `i` is the global index. */
export const kernel = (body, { x = 'f32', y = 'f32', declarations = '' } = {}) =>
  `@group(0) @binding(0) var<storage, read> x: array<${x}>;
@group(0) @binding(1) var<storage, read_write> y: array<${y}>; ${declarations}
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) g: vec3u) { let i = g.x; _ = &x; _ = &y;
${body}
}`;

const DOUBLE = kernel('y[i] = 2.0 * x[i];');

/**
 * The text of a scenario whose `run` is `body`, which starts on line 10. In scope: the context's members, `kit`, `x`
 * (0 to 63), `y` (64 zeros), and `apply(code, workgroups = 1, buffers = { x, y })`, which submits one dispatch.
 */
export const scenarioText = (body, members = '') => `import { createKit } from 'detcheck';
import * as fs from 'node:fs';
const DOUBLE = ${JSON.stringify(DOUBLE)};
export default { ${members.replaceAll('\n', ' ')}
  async run({ device, reduce, params, random, checkpoint, note }) {
    const kit = createKit(device);
    const x = kit.buffer('x', Float32Array.from({ length: 64 }, (_, i) => i));
    const y = kit.buffer('y', 64);
    const apply = (code, workgroups = 1, buffers = { x, y }, label = 'test') => kit.submit(kit.shader(label, code)('main', workgroups, buffers));
${body}
  },
};
`;

/** Runs the scenario on the CPU engine, 3 times on one thread unless `args` say otherwise. */
export async function runScenario(body, { members = '', args = [], files = {}, env = {} } = {}) {
  const cwd = scratch({ 'case.mjs': scenarioText(body, members), ...files });
  const result = await detcheck(['run', 'case.mjs', '--engine=cpu', '-n3', '-j1', '--json=-', ...args], { cwd, env });
  const report = result.stdout === '' ? undefined : JSON.parse(result.stdout);
  const scenario = report?.scenarios[0];
  return { ...result, cwd, report, scenario, variant: scenario?.variants[0], text: result.stderr };
}
