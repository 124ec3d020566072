// Reports made by hand, for tests of what works on a finished report, and small programs for those that run.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import Ajv2020 from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect } from 'vitest';
import { emptyCoverage } from '../../src/diagnose/assemble.js';
import { digestBytes } from '../../src/numeric/digest.js';
import { runDigest } from '../../src/runner/subject.js';
import { root } from '../support/cli.js';

export const QUICK = ['--engine', 'cpu', '--workers', '1'];

export const digestOf = (text) => digestBytes(new TextEncoder().encode(text));

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

export const ADAPTER = {
  engine: 'gpu',
  name: 'acme-1',
  vendor: 'acme',
  driver: 'Acme 1.0',
  software: false,
  subgroupSizes: [32, 32],
  dawn: '0.6.2',
};

/** A variant whose runs all checkpoint `x` with the values in `steps`, and return `y`. */
export function variant({ steps = ['a', 'b'], y = 'y', runs = [0, 1], ...rest } = {}) {
  const digests = {
    steps: steps.map((x) => ({ x: digestOf(x) })),
    outputs: { y: digestOf(y) },
    finalStep: steps.length,
  };
  const digest = runDigest(digests);
  return {
    reduction: null,
    control: false,
    verdict: 'reproducible',
    runs: runs.length,
    distinct: 1,
    digest,
    results: [{ digest, runs }],
    digests,
    firstDivergence: null,
    references: [],
    notes: {},
    ...rest,
  };
}

export function scenario(rest = {}) {
  return {
    name: 'demo',
    verdict: 'reproducible',
    params: { size: 4 },
    seed: 0,
    workers: 1,
    seconds: 1,
    adapter: ADAPTER,
    variants: [variant()],
    findings: [],
    coverage: { ...emptyCoverage(), races: 'all' },
    problems: [],
    ...rest,
  };
}

/** The source of a scenario that dispatches one workgroup of `kernel.wgsl`, which binds `out`. */
export const KERNEL_SCENARIO = `
  import { readFileSync } from 'node:fs';
  import { createKit } from 'detcheck';
  export default {
    run({ device }) {
      const kit = createKit(device);
      const out = kit.buffer('out', 8);
      kit.submit(kit.shader('demo', readFileSync(new URL('kernel.wgsl', import.meta.url), 'utf8'))('main', 1, { out }));
      return { out };
    },
  };`;

/** `body` starts on line 5. */
export const kernel = (body) => `@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;
var<workgroup> spare: u32;
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
${body}
}
`;

function expectValid(ajv, schemaPath, value) {
  addFormats(ajv);
  ajv.validate(readJson(root, schemaPath), value);
  expect(ajv.errors).toBeNull();
}

export const expectValidReport = (report) =>
  expectValid(new Ajv({ strict: false }), 'schema/report.schema.json', report);

export const expectValidSarif = (log) =>
  expectValid(
    new Ajv2020({ strict: false, unicodeRegExp: false }),
    'node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json',
    log,
  );
