// Digests of buffer ranges, computed on the device and read back together.

import { getOrCreate } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { DIGEST_BLOCK_BYTES, finishDigest } from '../numeric/digest.js';
import { roundDown } from '../numeric/multiples.js';
import { BINDING_ALIGNMENT, createRecords, maxBindingBytes, nameOf, readRanges, USAGE } from './buffers.js';
import { KERNEL_FILES } from './kernels.js';

export interface DigestBatch {
  /** Records the digest of a range of a STORAGE buffer, and returns its slot. Replaces the pipeline and bind group 0. */
  add(pass: GPUComputePassEncoder, buffer: GPUBuffer, byteOffset: number, byteLength: number): number;
  /** The digests by slot, equal to those of `digestBytes`. Every pass given to `add` must have been submitted, once. */
  read(): Promise<string[]>;
  destroy(): void;
}

const LABEL = 'detcheck.digest';
const COMPUTE_STAGE = 4;
const SLOT_BYTES = 16;
/** Dynamic offsets choose a row of slots, and the constant that names a slot in it, so that `add` uploads nothing. */
const SLOTS_PER_ROW = BINDING_ALIGNMENT / SLOT_BYTES;
const SLOTS_PER_PAGE = 4096;
/** One round of the kernel's wide loop. */
const WORKGROUP_BYTES = 256 * 4 * DIGEST_BLOCK_BYTES;
const MAX_WORKGROUPS = 8192;

/** What the batches of one device share. */
interface Kernel {
  layout: GPUBindGroupLayout;
  pipeline: GPUComputePipeline;
  slotNumbers: GPUBuffer;
  /** The kernel's `Piece` records, by their contents. */
  pieces: Map<string, GPUBuffer>;
}

interface Dispatch {
  bindGroup: GPUBindGroup;
  workgroups: number;
}

interface Page {
  sums: GPUBuffer;
  /** By buffer, then by range. */
  dispatches: WeakMap<GPUBuffer, Map<string, Dispatch[]>>;
}

const kernels = new WeakMap<GPUDevice, Kernel>();

function createKernel(device: GPUDevice): Kernel {
  const bindings: GPUBufferBindingLayout[] = [
    { type: 'read-only-storage' },
    { type: 'read-only-storage' },
    { type: 'uniform' },
    { type: 'uniform', hasDynamicOffset: true },
    { type: 'storage', hasDynamicOffset: true },
  ];
  const layout = device.createBindGroupLayout({
    entries: bindings.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer })),
  });
  const pipeline = device.createComputePipeline({
    label: LABEL,
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    compute: { module: device.createShaderModule({ label: LABEL, code: KERNEL_FILES['kernels/digest.wgsl'] }) },
  });
  const numbers = Array.from({ length: SLOTS_PER_ROW }, (_, slot) => [slot]);
  return { layout, pipeline, slotNumbers: createRecords(device, LABEL, numbers), pieces: new Map() };
}

function checkRange(buffer: GPUBuffer, byteOffset: number, byteLength: number): void {
  if (!(buffer.usage & USAGE.storage)) throw new InputError(`Cannot digest ${nameOf(buffer)}: it needs STORAGE usage.`);
  if ([byteOffset, byteLength].some((bytes) => bytes < 0 || bytes % 4 !== 0) || byteOffset + byteLength > buffer.size) {
    throw new InputError(
      `Cannot digest ${byteLength} bytes at offset ${byteOffset} of ${nameOf(buffer)}: ` +
        `give multiples of 4 that lie within its ${buffer.size} bytes.`,
    );
  }
}

export function createDigestBatch(device: GPUDevice): DigestBatch {
  const kernel = getOrCreate(kernels, device, () => createKernel(device));
  const pages: Page[] = [];
  const byteLengths: number[] = [];

  /** One dispatch for each piece of the range that fits a binding. */
  function plan(page: Page, buffer: GPUBuffer, byteOffset: number, byteLength: number): Dispatch[] {
    checkRange(buffer, byteOffset, byteLength);
    const skippedBytes = byteOffset % BINDING_ALIGNMENT;
    const pieceBytes = roundDown(maxBindingBytes(device) - skippedBytes, BINDING_ALIGNMENT);
    const dispatches: Dispatch[] = [];
    for (let done = 0; done < byteLength; done += pieceBytes) {
      const size = skippedBytes + Math.min(pieceBytes, byteLength - done);
      const words = { buffer, offset: byteOffset + done - skippedBytes, size };
      const record = [skippedBytes / 4, done / DIGEST_BLOCK_BYTES];
      const resources: GPUBufferBinding[] = [
        words,
        // Less than one block cannot be bound as blocks, and the kernel then reads none.
        size < DIGEST_BLOCK_BYTES ? { buffer: kernel.slotNumbers } : words,
        { buffer: getOrCreate(kernel.pieces, record.join(), () => createRecords(device, LABEL, [record])) },
        { buffer: kernel.slotNumbers, size: 4 },
        { buffer: page.sums, size: BINDING_ALIGNMENT },
      ];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      dispatches.push({
        bindGroup: device.createBindGroup({ layout: kernel.layout, entries }),
        workgroups: Math.min(Math.ceil(size / WORKGROUP_BYTES), MAX_WORKGROUPS),
      });
    }
    return dispatches;
  }

  function pageOf(slot: number): Page {
    const index = Math.floor(slot / SLOTS_PER_PAGE);
    const size = SLOTS_PER_PAGE * SLOT_BYTES;
    pages[index] ??= {
      sums: device.createBuffer({ label: LABEL, size, usage: USAGE.storage | USAGE.copySource }),
      dispatches: new WeakMap(),
    };
    return pages[index];
  }

  return {
    add(pass, buffer, byteOffset, byteLength) {
      const slot = byteLengths.length;
      const page = pageOf(slot);
      const ranges = getOrCreate(page.dispatches, buffer, () => new Map<string, Dispatch[]>());
      const key = `${byteOffset}+${byteLength}`;
      const dispatches = getOrCreate(ranges, key, () => plan(page, buffer, byteOffset, byteLength));
      const rowOffset = roundDown((slot % SLOTS_PER_PAGE) * SLOT_BYTES, BINDING_ALIGNMENT);
      pass.setPipeline(kernel.pipeline);
      for (const { bindGroup, workgroups } of dispatches) {
        pass.setBindGroup(0, bindGroup, [(slot % SLOTS_PER_ROW) * BINDING_ALIGNMENT, rowOffset]);
        pass.dispatchWorkgroups(workgroups);
      }
      byteLengths.push(byteLength);
      return slot;
    },

    async read() {
      const lengths = [...byteLengths];
      if (lengths.length === 0) return [];
      const ranges = pages.map(({ sums }, index) => ({
        buffer: sums,
        offset: 0,
        size: Math.min(SLOTS_PER_PAGE, lengths.length - index * SLOTS_PER_PAGE) * SLOT_BYTES,
      }));
      const sums = new Int32Array(await readRanges(device, LABEL, ranges));
      return lengths.map((byteLength, slot) => finishDigest(sums.subarray(slot * 4, slot * 4 + 4), byteLength));
    },

    destroy() {
      for (const { sums } of pages) sums.destroy();
    },
  };
}
