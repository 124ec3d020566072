// JavaScript has no types to catch a misspelt option, and one that is passed over would give another result.
import { expect, test } from 'vitest';
import * as api from '../src/index.js';

const { device } = await api.openDevice({ engine: 'cpu' });
const buffer = api.createKit(device).buffer('values', 27);
const reduce = api.createReducer(device);

test.each([
  ['Did you mean "repeat"?', () => api.run('react', { repat: 2 })],
  ['Did you mean "tolerances"?', () => api.compareFiles('a', 'b', { tolerance: {} })],
  ['The choices are: auto, gpu, cpu.', () => api.openDevice({ engine: 'vulkan' })],
  ['Did you mean "sarif"?', () => api.formatReportAs('serif', {})],
  ['Give the command as a list', () => api.exec('node app.js')],
  ['A box has no `ghosts`', () => reduce.sum({ buffer, shape: [3, 3, 3], ghosts: 1 })],
  ['A range has no `offset`', () => reduce.sum({ buffer, offset: 1 })],
  ['An accumulator has no `limits`', async () => api.createAccumulator({ binding: 0, limits: 1 })],
])('%s', (message, call) => expect(call()).rejects.toThrow(message));
