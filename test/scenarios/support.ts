// Runs a scenario once on Dawn, without the runner, so that tests can look at its numbers.
import { randomStream } from '../../src/base/random.js';
import { createReducer } from '../../src/reduce/index.js';
import { dawnDevice, download, validated } from '../support/dawn.js';

function hostContext(scenario, overrides) {
  const defaults = Object.entries(scenario.params).map(([name, spec]) => [name, spec.default]);
  const notes = {};
  const params = { ...Object.fromEntries(defaults), ...overrides };
  return { params, notes, random: randomStream(1), note: (name, value) => Object.assign(notes, { [name]: value }) };
}

export async function referenceOf(scenario, overrides = {}) {
  const context = hostContext(scenario, overrides);
  return { ...(await scenario.reference(context)), notes: context.notes };
}

/** The outputs as f32 arrays or numbers. `watch` maps each checkpoint's values to an entry of `steps`. */
export async function runOnce(scenario, overrides = {}, { mode = 'tree', watch = undefined } = {}) {
  const device = await dawnDevice();
  const context = hostContext(scenario, overrides);
  const read = async (values) => {
    const entries = Object.entries(values).map(async ([name, value]) => [
      name,
      typeof value === 'number' ? value : new Float32Array(await download(device, value)),
    ]);
    return Object.fromEntries(await Promise.all(entries));
  };
  const steps = [];
  const checkpoint = (values) => watch && steps.push(read(values).then(watch));
  const reduce = createReducer(device, { mode });
  const outputs = await validated(device, () => scenario.run({ ...context, device, reduce, checkpoint }));
  return { ...(await read(outputs)), steps: await Promise.all(steps), notes: context.notes };
}

export const relativeError = (actual, expected) => Math.abs(actual / expected - 1);

export const largestDifference = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
