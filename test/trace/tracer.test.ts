// The same expectations on Dawn and on the CPU engine, whose memory the tracer reaches in different ways.
import { describe, expect, test } from 'vitest';
import { openDevice } from '../../src/device/open.js';
import { digestBytes } from '../../src/numeric/digest.js';
import { Tracer } from '../../src/trace/tracer.js';
import { bindGroup, pipelineOf } from '../support/commands.js';
import { dawnDevice, describeDawn, upload } from '../support/dawn.js';

const ADD = `@group(0) @binding(0) var<storage, read_write> y: array<u32>;
  @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) g: vec3u) { y[g.x] += 10u; }`;

const READ = `@group(0) @binding(0) var<uniform> phase: u32;
  @compute @workgroup_size(1) fn main() { _ = phase; }`;

const PAINT = `@group(0) @binding(0) var image: texture_storage_2d<r32uint, read_write>;
  @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) g: vec3u) {
    textureStore(image, g.xy, textureLoad(image, g.xy) + g.x + 10u * g.y);
  }`;

const words = (bytes) => [...new Uint32Array(bytes.slice().buffer)];
const digestOf = (...values) => digestBytes(new Uint8Array(Uint32Array.of(...values).buffer));

function submit(device, pipeline, resource, record, offsets = []) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(
    0,
    device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource }] }),
    offsets,
  );
  record(pass);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

const twice = (x, y) => (pass) => {
  pass.dispatchWorkgroups(x, y);
  pass.dispatchWorkgroups(x, y);
};

function suite(open) {
  async function trace(options, program) {
    const tracer = new Tracer(await open(), options);
    tracer.setOutputs(program(tracer.device, tracer) ?? {});
    const result = await tracer.collect();
    await tracer.close();
    return result;
  }

  test('sorts launches by the sizes and uniforms that the device wrote', async () => {
    const { survey } = await trace({ survey: true }, (device) => {
      const { STORAGE, INDIRECT, UNIFORM } = GPUBufferUsage;
      const buffer = upload(device, Uint32Array.of(0, 1, 1, 0), STORAGE | INDIRECT | UNIFORM);
      const [add, read] = [ADD, READ].map((code) => pipelineOf(device, code));
      for (let round = 0; round < 2; round++) {
        submit(device, add, { buffer: upload(device, new Uint32Array(16)) }, (pass) =>
          pass.dispatchWorkgroupsIndirect(buffer, 0),
        );
        submit(device, read, { buffer }, twice(1));
        submit(device, add, { buffer }, (pass) => pass.dispatchWorkgroups(1));
      }
      const tooMany = upload(device, Uint32Array.of(2 ** 31, 1, 1), INDIRECT);
      submit(device, add, { buffer }, (pass) => pass.dispatchWorkgroupsIndirect(tooMany, 0));
    });
    expect(survey.classes.map(({ firstDispatch, count, idle }) => [firstDispatch, count, idle])).toEqual([
      [1, 1, 'empty'],
      [2, 2, undefined],
      [4, 2, undefined],
      [5, 1, undefined],
      [6, 2, undefined],
      [9, 1, 'too-large'],
    ]);
  });

  test('digests each checkpoint as it stands then, whatever the usage of the buffer', async () => {
    const { steps, outputs } = await trace({}, (device, tracer) => {
      const y = upload(device, Uint32Array.of(1, 2));
      const uniform = upload(device, Uint32Array.of(7), GPUBufferUsage.UNIFORM);
      tracer.checkpoint({ y, uniform });
      device.queue.writeBuffer(uniform, 0, Uint32Array.of(8));
      submit(device, pipelineOf(device, ADD), { buffer: y }, twice(2));
      return { y, uniform };
    });
    expect(steps).toEqual([{ y: digestOf(1, 2), uniform: digestOf(7) }]);
    expect(outputs).toEqual({ y: digestOf(21, 22), uniform: digestOf(8) });
  });

  test('captures the range that a dynamic offset selects, between two dispatches of one pass', async () => {
    const { launches, events } = await trace(
      { capture: { dispatches: [2], byteBudget: 0, results: true }, events: true },
      (device) => {
        const entries = [
          { binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: { type: 'storage', hasDynamicOffset: true } },
        ];
        const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] });
        const buffer = upload(
          device,
          Uint32Array.from({ length: 128 }, (_, index) => index),
        );
        submit(device, pipelineOf(device, ADD, { layout }), { buffer, size: 8 }, twice(2), [256]);
      },
    );
    expect(launches).toHaveLength(1);
    expect(words(launches[0].bindings[0].resource.bytes)).toEqual([74, 75]);
    expect(words(launches[0].results[0].resource.bytes)).toEqual([84, 85]);
    expect(events.at(-1).touches).toMatchObject([
      { offset: 256, size: 8, before: digestOf(74, 75), after: digestOf(84, 85) },
    ]);
  });

  test('captures the size of an indirect dispatch', async () => {
    const { launches } = await trace({ capture: { byteBudget: 1e6 } }, (device) => {
      const size = upload(device, Uint32Array.of(0, 3, 1, 1), GPUBufferUsage.INDIRECT);
      submit(device, pipelineOf(device, ADD), upload(device, new Uint32Array(3)), (pass) =>
        pass.dispatchWorkgroupsIndirect(size, 4),
      );
    });
    expect(launches[0].workgroups).toEqual([3, 1, 1]);
  });

  test('stops capturing at its budget, and says where', async () => {
    const { launches, captureStoppedAt } = await trace({ capture: { byteBudget: 0 } }, (device) => {
      submit(device, pipelineOf(device, ADD), upload(device, new Uint32Array(1)), twice(1));
    });
    expect([launches.length, captureStoppedAt]).toEqual([1, 2]);
  });

  test('substitutes a result, which the next dispatch then sees', async () => {
    const results = [
      { group: 0, binding: 0, resource: { kind: 'buffer', bytes: new Uint8Array(Uint32Array.of(500).buffer) } },
    ];
    const { outputs } = await trace({ substitute: { dispatch: 1, results } }, (device) => {
      const y = upload(device, Uint32Array.of(1));
      submit(device, pipelineOf(device, ADD), y, twice(1));
      return { y };
    });
    expect(outputs.y).toBe(digestOf(510));
  });

  test('captures and substitutes one mip level of a texture', async () => {
    const levels = [{ size: [3, 2, 1], bytes: new Uint8Array(new Uint32Array(6).fill(100).buffer) }];
    const substitute = {
      dispatch: 1,
      results: [{ group: 0, binding: 0, resource: { kind: 'texture', format: 'r32uint', levels } }],
    };
    const { launches, events } = await trace(
      { substitute, events: true, capture: { dispatches: [2], byteBudget: 0, results: true } },
      (device) => {
        const texture = device.createTexture({
          size: [6, 4],
          mipLevelCount: 2,
          format: 'r32uint',
          usage: GPUTextureUsage.STORAGE_BINDING,
        });
        submit(device, pipelineOf(device, PAINT), texture.createView({ baseMipLevel: 1 }), twice(3, 2));
      },
    );
    const [level] = launches[0].results[0].resource.levels;
    expect(level.size).toEqual([3, 2, 1]);
    expect(words(level.bytes)).toEqual([100, 101, 102, 110, 111, 112]);
    expect(events[1].touches[0].after).not.toBe(events[1].touches[0].before);
  });

  test('hands the pipelines of one run to the next', async () => {
    const pipelines = [];
    for (const code of [ADD, ADD, PAINT]) await trace({}, (device) => void pipelines.push(pipelineOf(device, code)));
    expect(pipelines[1]).toBe(pipelines[0]);
    expect(pipelines[2]).not.toBe(pipelines[0]);
  });

  test('hands out a bind group again only for the same layout, label and ranges', async () => {
    const { outputs } = await trace({}, (device) => {
      const [pipeline, twin] = [ADD, ADD].map((code) => pipelineOf(device, code));
      const [y, z] = [0, 0].map(() => upload(device, new Uint32Array(66)));
      const ranges = [{ buffer: y }, { buffer: z }, { buffer: y, offset: 256 }, { buffer: y, size: 4 }];
      const groups = () => [
        ...ranges.map((range) => bindGroup(device, pipeline.getBindGroupLayout(0), [range])),
        bindGroup(device, twin.getBindGroupLayout(0), [ranges[0]]),
        device.createBindGroup({
          label: 'named',
          layout: pipeline.getBindGroupLayout(0),
          entries: [{ binding: 0, resource: ranges[0] }],
        }),
      ];
      expect(new Set(groups()).size).toBe(6);
      const again = () => bindGroup(device, pipeline.getBindGroupLayout(0), [{ buffer: z }]);
      expect(again()).toBe(again());
      for (const range of [...ranges, ...ranges]) submit(device, pipeline, range, (pass) => pass.dispatchWorkgroups(1));
      return { y, z };
    });
    expect(outputs).toEqual({ y: digestOf(40, ...Array(63).fill(0), 20, 0), z: digestOf(20, ...Array(65).fill(0)) });
  });

  test('keeps apart the bind groups of two views of one texture', async () => {
    await trace({}, (device) => {
      const usage = GPUTextureUsage.STORAGE_BINDING;
      const texture = device.createTexture({ size: [4, 4], mipLevelCount: 2, format: 'r32uint', usage });
      const layout = pipelineOf(device, PAINT).getBindGroupLayout(0);
      const views = [0, 1].map((baseMipLevel) => texture.createView({ baseMipLevel, mipLevelCount: 1 }));
      expect(new Set(views.map((view) => bindGroup(device, layout, [view]))).size).toBe(2);
    });
  });

  test('refuses a bind group of an earlier run', async () => {
    let kept = null;
    const program = (device) => {
      kept ??= bindGroup(device, pipelineOf(device, ADD).getBindGroupLayout(0), [upload(device, Uint32Array.of(1))]);
      device.createCommandEncoder().beginComputePass().setBindGroup(0, kept);
    };
    await trace({}, program);
    await expect(trace({}, program)).rejects.toThrow("created on this run's device");
  });

  test('places an unwritten input and a captured launch, however late in the run', async () => {
    const program = (device) => {
      const read = pipelineOf(device, READ);
      const filled = upload(device, Uint32Array.of(1), GPUBufferUsage.UNIFORM);
      for (let round = 0; round < 100; round++) submit(device, read, { buffer: filled }, twice(1));
      submit(device, read, { buffer: device.createBuffer({ size: 4, usage: GPUBufferUsage.UNIFORM }) }, twice(1));
    };
    const here = { file: import.meta.filename };
    const { survey } = await trace({ survey: true }, program);
    expect(survey.findings).toMatchObject([{ kind: 'never-written', callSite: here, at: { callSite: here } }]);
    const { launches } = await trace({ capture: { dispatches: [199], byteBudget: 0 } }, program);
    expect(launches).toMatchObject([{ at: { dispatch: 199, callSite: here } }]);
  });

  test('reports an invalid shader in every run', async () => {
    const invalid = () =>
      trace({}, (device) => void device.createShaderModule({ code: 'fn f() { let x: u32 = 1.5; }' }));
    await expect(invalid()).rejects.toThrow(/WebGPU error/);
    await expect(invalid()).rejects.toThrow(/WebGPU error/);
  });
}

describe('on the CPU engine', () => {
  const opened = openDevice({ engine: 'cpu' });
  suite(async () => (await opened).device);
});

describeDawn('on Dawn', () => suite(dawnDevice));
