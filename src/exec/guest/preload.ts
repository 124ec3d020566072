// Loaded through NODE_OPTIONS into every process and thread of the program, ahead of its own code.
// It must stay quick and synchronous: most of those processes, npm's for one, never touch WebGPU.
import { watchShaderFiles } from '../../trace/shader-files.js';
import { ORDER_VARIABLE } from '../order.js';
import { passOnEnvironment } from './inheritance.js';
import { interceptWebGpu } from './intercept.js';

const folder = process.env[ORDER_VARIABLE];
if (folder !== undefined) {
  interceptWebGpu(async (toggles) => (await import('./adapter.js')).tracedAdapter(folder, toggles));
  passOnEnvironment(folder);
  watchShaderFiles();
}
