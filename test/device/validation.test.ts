// Seeded random calls, valid and not: the CPU engine must object exactly where Dawn does. Needs no adapter.
import { expect, test } from 'vitest';
import { randomStream } from '../../src/base/random.js';
import { createCpuGpu } from '../../src/device/cpu/gpu.js';
import { dawnInstance } from '../../src/device/dawn.js';
import { bindGroup, pipelineOf } from '../support/commands.js';

const ROUNDS = Number(process.env.DETCHECK_FUZZ_ROUNDS ?? 400);

const SHADER = `struct Table { head: vec4u, rest: array<vec3u> }
  @group(0) @binding(0) var<storage, read_write> a: array<u32>;
  @group(0) @binding(1) var<ACCESS> b: TYPE;
  var<immediate> extra: vec2u;
  @compute @workgroup_size(1) fn main() { _ = &a; _ = &b; MORE }`;

const IMAGES = `@group(0) @binding(0) var a: texture_storage_2d<r32uint, write>;
  @group(0) @binding(1) var b: texture_2d<u32>;
  @compute @workgroup_size(1) fn main() { _ = a; _ = b; }`;

/** Each takes the same choices on both devices. `rarely` gives its first argument nine times in ten. */
function programs(device, random) {
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const rarely = (usual, ...others) => (random() < 0.9 ? usual : pick(...others));
  const without = (all, flags) => all & ~rarely(0, ...Object.values(flags));
  const buffer = () => device.createBuffer({ size: rarely(1024, 0, 6, 256), usage: without(0x3cc, GPUBufferUsage) });
  const offset = () => rarely(pick(0, 256, 512), 2, 4, 1024, 2048);
  const size = () => rarely(pick(32, 256, 260), undefined, 0, 6, 16, 1024);
  const texture = () =>
    device.createTexture({
      size: [8, 8, 2],
      mipLevelCount: 2,
      format: rarely('r32uint', 'rgba8unorm', 'rg32uint'),
      usage: without(15, GPUTextureUsage),
    });
  const box = (target) => ({
    texture: target,
    mipLevel: rarely(pick(0, 1), 2),
    origin: [rarely(0, 1, 7), 0, pick(0, 1)],
  });
  const extent = () => [rarely(4, 0, 9), rarely(2, 0, 1), rarely(1, 0, 2)];
  const rows = () => ({
    offset: offset(),
    bytesPerRow: rarely(256, undefined, 0, 16),
    rowsPerImage: rarely(2, undefined, 1),
  });

  const encode = (resources, record) => {
    const encoder = device.createCommandEncoder();
    record(encoder);
    const commands = encoder.finish();
    rarely(
      () => {},
      () => pick(...resources).destroy(),
      () => encoder.finish(),
      () => device.queue.submit([commands]),
    )();
    device.queue.submit([commands]);
  };
  const inPass = (resources, record) =>
    encode(resources, (encoder) => {
      const pass = encoder.beginComputePass();
      record(pass);
      const misuses = [() => pass.end(), () => pass.pushDebugGroup(''), () => pass.popDebugGroup()];
      rarely(
        () => {},
        ...misuses,
        () => encoder.insertDebugMarker(''),
      )();
      if (rarely(true, true, false)) pass.end();
    });

  return {
    copies() {
      const [a, b] = [buffer(), buffer()];
      encode([a, b], (encoder) => {
        if (pick(true, false)) encoder.copyBufferToBuffer(a, offset(), rarely(b, a), offset(), size() ?? 4);
        else encoder.clearBuffer(a, offset(), size());
      });
    },
    writes() {
      const [target, image] = [buffer(), texture()];
      rarely(
        () => {},
        () => target.destroy(),
        () => image.destroy(),
      )();
      if (pick(true, false)) device.queue.writeBuffer(target, offset(), new Uint8Array(1024), 0, size());
      else device.queue.writeTexture(box(image), new Uint8Array(1024), rows(), extent());
    },
    async mapping() {
      const target = device.createBuffer({
        size: 1024,
        usage: pick(1, 2, 9, 8),
        mappedAtCreation: rarely(false, true),
      });
      await target.mapAsync(rarely(target.usage & 3, 1, 2, 3), offset(), size());
      target.getMappedRange(offset(), size());
    },
    textures() {
      const [linear, a, b] = [buffer(), texture(), texture()];
      encode([linear, a], (encoder) =>
        pick(
          () => encoder.copyBufferToTexture({ buffer: linear, ...rows() }, box(a), extent()),
          () => encoder.copyTextureToBuffer(box(a), { buffer: linear, ...rows() }, extent()),
          () => encoder.copyTextureToTexture(box(a), box(pick(a, b)), extent()),
        )(),
      );
    },
    queries() {
      const [querySet, results] = [
        device.createQuerySet({ type: rarely('timestamp', 'occlusion'), count: 4 }),
        buffer(),
      ];
      encode([querySet, results], (encoder) => {
        const indices = {
          beginningOfPassWriteIndex: rarely(0, 1, undefined),
          endOfPassWriteIndex: rarely(1, 4, undefined),
        };
        encoder.beginComputePass({ timestampWrites: { querySet, ...indices } }).end();
        encoder.resolveQuerySet(querySet, rarely(0, 3, 4), rarely(2, 0, 5), results, offset());
      });
    },
    dispatches() {
      const kinds = [
        ['storage', 'storage, read_write'],
        ['read-only-storage', 'storage'],
        ['uniform', 'uniform'],
      ];
      const [type, access] = pick(...kinds);
      const code = SHADER.replace('ACCESS', access)
        .replace('TYPE', type === 'uniform' ? 'mat2x4f' : 'Table')
        .replace('MORE', rarely('', '_ = extra;'));
      const dynamic = pick(true, false);
      const entries = [
        { binding: 0, visibility: rarely(4, 2), buffer: { type: 'storage', hasDynamicOffset: dynamic } },
        {
          binding: 1,
          visibility: 4,
          buffer: { type: rarely(type, pick(...kinds)[0]), minBindingSize: rarely(0, 4, 64) },
        },
      ];
      const explicit = () => device.createBindGroupLayout({ entries });
      const auto = pick(true, false);
      const layout = auto ? 'auto' : device.createPipelineLayout({ bindGroupLayouts: [explicit()], immediateSize: 8 });
      const pipeline = pipelineOf(device, code, { layout });
      const [a, b, counts] = [buffer(), buffer(), buffer()];
      const ranges = [a, pick(a, b, b)].map((bound) => ({ buffer: bound, offset: offset(), size: size() }));
      const foreign = () => pipelineOf(device, code).getBindGroupLayout(0);
      const groupLayout = rarely(() => pipeline.getBindGroupLayout(0), explicit, foreign)();
      const group = bindGroup(device, groupLayout, ranges.slice(0, rarely(2, 2, 1)));
      inPass([a, b, counts], (pass) => {
        if (rarely(true, true, false)) pass.setPipeline(pipeline);
        pass.setBindGroup(rarely(0, 0, 1, 4), group, rarely(dynamic && !auto, true, false) ? [offset()] : []);
        if (pick(true, false)) pass.setImmediates(rarely(0, 2, 4, 64), new Uint32Array(rarely(2, 1)));
        if (pick(true, false)) pass.dispatchWorkgroups(1, rarely(1, 0, 65536));
        else pass.dispatchWorkgroupsIndirect(rarely(counts, a, b), offset());
      });
    },
    views() {
      const [a, b] = [texture(), texture()];
      const view = (of) =>
        of.createView({
          dimension: rarely('2d', '2d-array'),
          baseMipLevel: pick(0, 1),
          mipLevelCount: 1,
          baseArrayLayer: pick(0, 1),
        });
      const pipeline = pipelineOf(device, IMAGES);
      const group = bindGroup(device, pipeline.getBindGroupLayout(0), [view(a), rarely(view(pick(a, b)), buffer())]);
      inPass([a, b], (pass) => {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(1);
      });
    },
  };
}

async function objection(device, name, seed) {
  device.pushErrorScope('validation');
  const [outcome] = await Promise.allSettled([(async () => programs(device, randomStream(seed, name))[name]())()]);
  const error = await device.popErrorScope();
  return { thrown: outcome.reason?.name, invalid: error !== null, why: error?.message ?? outcome.reason?.stack };
}

const [cpu, dawn] = await Promise.all(
  [createCpuGpu(), dawnInstance(['backend=null'])].map(async (gpu) =>
    (await gpu.requestAdapter()).requestDevice({ requiredFeatures: ['timestamp-query'] }),
  ),
);

test.each(Object.keys(programs()))('%s are judged as Dawn judges them', async (name) => {
  let accepted = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    const { why: ours, ...actual } = await objection(cpu, name, seed);
    const { why: theirs, ...expected } = await objection(dawn, name, seed);
    expect(actual, `seed ${seed}\nCPU engine: ${ours}\nDawn: ${theirs}`).toEqual(expected);
    if (theirs === undefined) accepted++;
  }
  expect(accepted).toBeGreaterThan(ROUNDS / 20);
  expect(accepted).toBeLessThan(ROUNDS * 0.95);
});
