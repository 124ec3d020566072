import './dawn.js';
import { WebGPURenderer } from 'three/webgpu';

// The renderer wants a window and a canvas, although compute needs neither.
globalThis.self = { requestAnimationFrame() {}, cancelAnimationFrame() {} };
const canvas = { width: 1, height: 1, style: {}, getContext: () => ({ configure() {} }) };
export const renderer = new WebGPURenderer({ canvas });
await renderer.init();

export const read = async (array) => new Float32Array(await renderer.getArrayBufferAsync(array.value));
