// The bytes that a WebGPU call selects from its data argument.

/** Offset and size count elements of a typed array, and bytes of anything else. The result is a view. */
export function selectedBytes(data: GPUAllowSharedBufferSource, dataOffset = 0, size?: number): Uint8Array {
  const isView = ArrayBuffer.isView(data);
  if (!isView && typeof data?.byteLength !== 'number')
    throw new TypeError('The data must be an ArrayBuffer or a view.');
  const elementBytes = (data as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  const start = Math.trunc(dataOffset) * elementBytes;
  const length = size === undefined ? data.byteLength - start : Math.trunc(size) * elementBytes;
  if (!(start >= 0 && length >= 0 && start + length <= data.byteLength)) {
    throw new DOMException(
      `Bytes ${start} to ${start + length} are outside the data's ${data.byteLength}.`,
      'OperationError',
    );
  }
  return isView ? new Uint8Array(data.buffer, data.byteOffset + start, length) : new Uint8Array(data, start, length);
}
