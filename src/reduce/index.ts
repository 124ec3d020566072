// The `detcheck/reduce` entry point. Nothing below it imports from Node, so it can go into a browser bundle.
export { createReducer } from './reducer.js';
export * from './types.js';
