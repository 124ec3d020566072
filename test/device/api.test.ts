// The compute API, with the same expectations of the CPU engine and of Dawn.
import { beforeAll, describe, expect, test } from 'vitest';
import { openDevice, openGpu } from '../../src/device/open.js';
import { bindGroup, dispatch, pipelineOf, storageLayout, submit } from '../support/commands.js';
import { describeDawn, download, upload, validated } from '../support/dawn.js';

const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST, STORAGE, UNIFORM, INDIRECT, QUERY_RESOLVE } = GPUBufferUsage;

const INCREMENT = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
  @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1; }`;

for (const [engine, describeEngine] of [
  ['cpu', describe],
  ['gpu', describeDawn],
]) {
  describeEngine(`the API on --engine ${engine}`, () => {
    let device: GPUDevice;
    beforeAll(async () => {
      ({ device } = await openDevice({ engine }));
    });
    const valid = (name, body) => test(name, () => validated(device, body));
    const words = async (buffer) => [...new Uint32Array(await download(device, buffer))];
    const zeros = (count, usage?) => upload(device, new Uint32Array(count), usage);

    valid('writes, copies and clears ranges in order', async () => {
      const [a, b] = [upload(device, Uint32Array.of(1, 2, 3, 4)), zeros(4)];
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(a, b);
      encoder.copyBufferToBuffer(a, 0, b, 12, 4);
      encoder.clearBuffer(b, 8, 4);
      const commands = encoder.finish();
      device.queue.writeBuffer(a, 4, Uint32Array.of(7, 8, 9), 1, 1);
      device.queue.submit([commands]);
      expect(await words(b)).toEqual([1, 8, 0, 1]);
    });

    valid('maps for writing and reading, and detaches on unmap', async () => {
      const source = device.createBuffer({ size: 16, usage: MAP_WRITE | COPY_SRC, mappedAtCreation: true });
      const range = source.getMappedRange(0, 8);
      new Uint32Array(range).set([1, 2]);
      expect(() => source.getMappedRange(0, 4)).toThrow(expect.objectContaining({ name: 'OperationError' }));
      source.unmap();
      expect(range.byteLength).toBe(0);
      const mapping = source.mapAsync(GPUMapMode.WRITE, 8);
      expect(source.mapState).toBe('pending');
      await mapping;
      new Uint32Array(source.getMappedRange(8)).set([3, 4]);
      source.unmap();
      expect(await words(source)).toEqual([1, 2, 3, 4]);
    });

    valid('aborts a pending mapping on unmap', async () => {
      const buffer = device.createBuffer({ size: 4, usage: MAP_READ });
      const mapping = buffer.mapAsync(GPUMapMode.READ);
      buffer.unmap();
      await expect(mapping).rejects.toMatchObject({ name: 'AbortError' });
    });

    valid('binds part of a buffer, at dynamic offsets', async () => {
      const layout = storageLayout(device, 1, { hasDynamicOffset: true });
      const code = INCREMENT.replace('+= 1', '+= arrayLength(&data)');
      const pipeline = pipelineOf(device, code, {
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      });
      const buffer = zeros(192);
      const group = bindGroup(device, layout, [{ buffer, size: 12 }]);
      submit(device, (pass) => {
        pass.setPipeline(pipeline);
        for (const offsets of [[[256]], [[512]], [Uint32Array.of(0, 256), 1, 1]]) {
          pass.setBindGroup(0, group, ...offsets);
          pass.dispatchWorkgroups(1);
        }
      });
      const result = await words(buffer);
      expect([result[0], result[64], result[128]]).toEqual([0, 6, 3]);
    });

    valid('reads indirect counts when the dispatch runs, and skips too many', async () => {
      const pipeline = pipelineOf(device, INCREMENT);
      const [counts, data] = [upload(device, Uint32Array.of(1, 0, 0, 70000, 1, 1), STORAGE | INDIRECT), zeros(3)];
      submit(device, (pass) => {
        dispatch(device, pass, pipeline, [counts], 3);
        pass.setBindGroup(0, bindGroup(device, pipeline.getBindGroupLayout(0), [data]));
        pass.dispatchWorkgroupsIndirect(counts, 0);
        pass.dispatchWorkgroupsIndirect(counts, 12);
      });
      expect(await words(data)).toEqual([1, 1, 0]);
    });

    valid('takes overrides, uniforms and immediates in an asynchronous pipeline', async () => {
      const code = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<uniform> base: u32;
        var<immediate> put: vec2u;
        override scale: u32;
        @compute @workgroup_size(1) fn main() { out[put.x] = base + scale * put.y; }`;
      const compute = { module: device.createShaderModule({ code }), constants: { scale: 10 } };
      const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute });
      const out = zeros(2);
      submit(device, (pass) => {
        pass.setImmediates(0, Uint32Array.of(0, 2));
        dispatch(device, pass, pipeline, [out, upload(device, Uint32Array.of(100), UNIFORM)]);
        pass.setImmediates(0, Uint32Array.of(1));
        pass.dispatchWorkgroups(1);
      });
      expect(await words(out)).toEqual([120, 120]);
    });

    valid('goes beyond the default limits', async () => {
      const names = Array.from({ length: 10 }, (_, index) => `b${index}`);
      const code = `${names.map((name, i) => `@group(0) @binding(${i}) var<storage, read_write> ${name}: u32;`).join('')}
        var<workgroup> tile: array<u32, 8000>;
        @compute @workgroup_size(${device.limits.maxComputeInvocationsPerWorkgroup})
        fn main(@builtin(local_invocation_index) i: u32) {
          tile[i + 6000] = i;
          workgroupBarrier();
          if (i == 0) { ${names.map((name) => `${name} += tile[6255];`).join('')} }
        }`;
      const explicit = device.createPipelineLayout({ bindGroupLayouts: [storageLayout(device, 10)] });
      const buffers = names.map(() => zeros(1));
      submit(device, (pass) => {
        for (const layout of ['auto', explicit]) dispatch(device, pass, pipelineOf(device, code, { layout }), buffers);
      });
      expect(await words(buffers[9])).toEqual([510]);
    });

    valid('copies boxes to, between and from textures, and binds their views', async () => {
      const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST | GPUTextureUsage.TEXTURE_BINDING;
      const [a, b] = [0, 1].map(() =>
        device.createTexture({ size: [8, 4, 3], format: 'r32uint', mipLevelCount: 2, usage }),
      );
      const layout = { offset: 4, bytesPerRow: 12 };
      device.queue.writeTexture({ texture: a, origin: [1, 1] }, Uint32Array.of(0, 1, 2, 0, 3, 4), layout, [2, 2]);
      const [rows, loaded] = [zeros(128), zeros(2)];
      const encoder = device.createCommandEncoder();
      const target = { texture: b, mipLevel: 1, origin: { z: 2 } };
      encoder.copyTextureToTexture({ texture: a, origin: [1, 1] }, target, { width: 2, height: 2 });
      encoder.copyBufferToTexture({ buffer: upload(device, Uint32Array.of(9)) }, { ...target, origin: [2, 1, 2] }, [1]);
      encoder.copyTextureToBuffer(target, { buffer: rows, bytesPerRow: 256 }, [3, 2]);
      device.queue.submit([encoder.finish()]);
      const code = `@group(0) @binding(0) var image: texture_2d<u32>;
        @group(0) @binding(1) var<storage, read_write> out: vec2u;
        @compute @workgroup_size(1) fn main() { out = vec2(textureLoad(image, vec2(1, 1), 0).x, textureDimensions(image).x); }`;
      const view = b.createView({ dimension: '2d', baseMipLevel: 1, baseArrayLayer: 2 });
      submit(device, (pass) => dispatch(device, pass, pipelineOf(device, code), [view, loaded]));
      const copied = await words(rows);
      expect([copied.slice(0, 3), copied.slice(64, 67)]).toEqual([
        [1, 2, 0],
        [3, 4, 9],
      ]);
      expect(await words(loaded)).toEqual([4, 4]);
    });

    valid('writes timestamps around a pass', async () => {
      const querySet = device.createQuerySet({ type: 'timestamp', count: 2 });
      const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
      const results = zeros(4, QUERY_RESOLVE);
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass({ timestampWrites });
      dispatch(device, pass, pipelineOf(device, INCREMENT), [zeros(64)], 64);
      pass.end();
      encoder.resolveQuerySet(querySet, 0, 2, results, 0);
      device.queue.submit([encoder.finish()]);
      const [start, end] = new BigUint64Array(await download(device, results));
      expect(end).toBeGreaterThan(start);
    });

    test('resources are instances of their interfaces', () => {
      expect([zeros(1) instanceof GPUBuffer, zeros(1) instanceof GPUTexture]).toEqual([true, false]);
      expect(device).toBeInstanceOf(GPUDevice);
    });

    test('an error goes to the innermost scope of its kind, or else to the event', async () => {
      const invalid = () => device.createBuffer({ size: 4, usage: MAP_READ | STORAGE });
      for (const filter of ['validation', 'validation', 'out-of-memory']) device.pushErrorScope(filter);
      invalid();
      expect(await device.popErrorScope()).toBeNull();
      expect((await device.popErrorScope()).message).toContain('If a buffer usage contains BufferUsage::MapRead');
      expect(await device.popErrorScope()).toBeNull();
      await expect(device.popErrorScope()).rejects.toMatchObject({ name: 'OperationError' });
      const event = await new Promise((resolve) => {
        device.addEventListener('uncapturederror', (seen) => resolve(seen.preventDefault() ?? seen), { once: true });
        invalid();
      });
      expect(event.error).toBeInstanceOf(GPUValidationError);
    });

    test('an invalid command stops its whole submit', async () => {
      const buffer = upload(device, Uint32Array.of(5));
      const clears = [4, 8].map((size) => () => {
        const encoder = device.createCommandEncoder();
        encoder.clearBuffer(buffer, 0, size);
        return encoder.finish();
      });
      await expect(validated(device, () => device.queue.submit(clears.map((clear) => clear())))).rejects.toThrow(
        /fit in/,
      );
      expect(await words(buffer)).toEqual([5]);
    });

    test('a faulty shader has compilation messages, and rejects its pipeline', async () => {
      device.pushErrorScope('validation');
      const module = device.createShaderModule({ code: '\nfn f() { let x: u32 = 1.5; }' });
      expect((await device.popErrorScope()).message).toContain('cannot convert');
      expect((await module.getCompilationInfo()).messages[0]).toMatchObject({ type: 'error', lineNum: 2 });
      const creating = device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
      await expect(creating).rejects.toMatchObject({ name: 'GPUPipelineError', reason: 'validation' });
    });

    test('a device has only the limits and features that it asked for, and can be destroyed', async () => {
      const { adapter } = await openGpu({ engine });
      await expect(adapter.requestDevice({ requiredLimits: { maxBindGroups: 99 } })).rejects.toThrow('maxBindGroups');
      const plain = await (await openGpu({ engine })).adapter.requestDevice();
      const wide = INCREMENT.replace('size(1)', 'size(32, 16)');
      await expect(validated(plain, () => pipelineOf(plain, wide))).rejects.toThrow(/invocations.*\(512\)/);
      await expect(validated(plain, () => pipelineOf(plain, `enable f16; ${INCREMENT}`))).rejects.toThrow('f16');
      await expect(validated(plain, () => plain.createBuffer({ size: 2 ** 29, usage: COPY_DST }))).rejects.toThrow(
        'exceeds',
      );
      const mapped = plain.createBuffer({ size: 4, usage: COPY_DST, mappedAtCreation: true });
      plain.destroy();
      expect([(await plain.lost).reason, mapped.mapState]).toEqual(['destroyed', 'unmapped']);
    });
  });
}
