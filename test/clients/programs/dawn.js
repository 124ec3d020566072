// The usual way to give a browser library WebGPU in Node.
import { create, globals } from 'webgpu';

Object.assign(globalThis, globals);
globalThis.navigator ??= { userAgent: 'Node.js' };
navigator.gpu = create([]);
