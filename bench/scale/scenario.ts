// Shapes of work that strain the tracer and the checker rather than the device. `size` scales each.
import { createKit, defineScenario, type Kit, type Outputs } from 'detcheck';

const kernel = (body: string, functions = ''): string => `
@group(0) @binding(0) var<storage, read_write> y: array<u32>;
${functions}
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) g: vec3u, @builtin(num_workgroups) n: vec3u) {
  let i = g.x + 64u * n.x * g.y;
  ${body}
}`;

const COUNT = kernel('if (i < arrayLength(&y)) { y[i] = 3u * y[i] + i; }');

function once(kit: Kit, code: string, words: number, invocations = words): Outputs {
  const y = kit.buffer('y', words);
  const workgroups = Math.ceil(invocations / 64);
  kit.submit(
    kit.shader('scale', code)('main', [Math.min(workgroups, 2 ** 15), Math.ceil(workgroups / 2 ** 15)], { y }),
  );
  return { y };
}

const SHAPES: Record<string, (kit: Kit, size: number) => Outputs> = {
  words: (kit, size) => once(kit, COUNT, size),
  racing: (kit, size) => once(kit, kernel('y[i % 1024u] += i;'), 1024, size),
  dispatches(kit, size) {
    const y = kit.buffer('y', 64);
    const work = kit.shader('scale', COUNT)('main', 1, { y });
    for (let done = 0; done < size; done += 100) kit.submit(...new Array(100).fill(work));
    return { y };
  },
  buffers(kit, size) {
    const dispatch = kit.shader('scale', COUNT);
    const buffers = Array.from({ length: size }, (_, index) => kit.buffer(`y${index}`, Uint32Array.of(index, 1, 2, 3)));
    for (const y of buffers) kit.submit(dispatch('main', 1, { y }));
    return Object.fromEntries(buffers.map((y) => [y.label, y]));
  },
  lines(kit, size) {
    const ids = Array.from({ length: size / 5 }, (_, id) => id);
    const functions = ids.map(
      (id) => `fn f${id}(x: u32) -> u32 {\n  let a = x * ${2 * id + 1}u;\n  return a ^ (a >> ${1 + (id % 15)}u);\n}`,
    );
    return once(kit, kernel(ids.map((id) => `y[i] = f${id}(y[i] + i);`).join('\n'), functions.join('\n')), 4096);
  },
};

export default defineScenario({
  params: { shape: { default: 'words', choices: Object.keys(SHAPES) }, size: 64 },
  run: ({ device, params }) => SHAPES[params.shape](createKit(device), params.size),
});
