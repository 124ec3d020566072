import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/clients/**', 'test/fixtures/**'],
    // Most tests start threads of their own, but also wait for them, so one file at a time leaves a core idle.
    maxWorkers: Math.max(2, availableParallelism() >> 1),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
