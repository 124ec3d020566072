// The `detcheck/reduce` entry point. Nothing below it imports from Node, so it can go into a browser bundle.
/// <reference types="@webgpu/types" preserve="true" />

export { digestBytes, NUMERICS_VERSION } from '../numeric/digest.js';
export { exactSum, type FloatFormat } from '../numeric/exact-sum.js';
export { type AccumulatedCells, type Accumulator, type AccumulatorOptions, createAccumulator } from './accumulator.js';
export { createDigestBatch, type DigestBatch } from './digest.js';
export { mergePartials, roundPartial } from './partial.js';
export { createReducer } from './reducer.js';
export * from './types.js';
