// Reading the arguments of WebGPU calls, as both the CPU engine's device and the tracer must.

/** Offset and size count elements of a typed array, and bytes of anything else. The result is a view. */
export function selectedBytes(data: GPUAllowSharedBufferSource, dataOffset = 0, size?: number): Uint8Array {
  const isView = ArrayBuffer.isView(data);
  if (!isView && typeof data?.byteLength !== 'number') {
    throw new TypeError('The data must be an ArrayBuffer or a view.');
  }
  const elementBytes = (data as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  const start = Math.trunc(dataOffset) * elementBytes;
  const length = size === undefined ? data.byteLength - start : Math.trunc(size) * elementBytes;
  if (!(start >= 0 && length >= 0 && start + length <= data.byteLength)) {
    throw operationError(`Bytes ${start} to ${start + length} are outside the data's ${data.byteLength}.`);
  }
  return isView ? new Uint8Array(data.buffer, data.byteOffset + start, length) : new Uint8Array(data, start, length);
}

/** Those of `copyBufferToBuffer` after its source, in either of its forms. */
export type CopyArguments =
  | [destination: GPUBuffer, size?: number]
  | [sourceOffset: number, destination: GPUBuffer, destinationOffset: number, size?: number];

export function inLongForm(rest: CopyArguments): [number, GPUBuffer, number, number?] {
  return (typeof rest[0] === 'object' ? [0, rest[0], 0, rest[1]] : rest) as [number, GPUBuffer, number, number?];
}

export function operationError(message: string): DOMException {
  return new DOMException(message, 'OperationError');
}
