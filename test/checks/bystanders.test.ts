// Of several atomics in one kernel, only those whose values can reach what differed are blamed.
import { expect, test } from 'vitest';
import { checkLaunch } from '../../src/engine/checks/index.js';
import { kernel, launchOf, words } from './cases.js';

const BINDINGS = ['next: atomic<u32>', 'list: array<u32>', 'other: atomic<u32>', 'more: array<u32>'];
const APPEND = 'list[atomicAdd(&next, 1u)] = g.x;';
const RAISE = `fn raise(to: u32) {
  loop { let seen = atomicLoad(&other); if (seen >= to || atomicCompareExchangeWeak(&other, seen, to).exchanged) { return; } } }`;

function blamed(body: string, head = ''): string[] {
  const code = kernel(BINDINGS, `_ = &other; _ = &more; ${body}`, head);
  const { findings } = checkLaunch(launchOf(code, 2, words(1), words(128), words(1), words(128)), { seed: 1 });
  return findings.map((finding) => (finding.kind === 'order-dependent' ? finding.variable : finding.kind)).sort();
}

test.each([
  ['a maximum by compare-exchange', `raise(g.x);\n${APPEND}`, RAISE],
  [
    'a retry loop that comes first',
    `loop { let seen = atomicLoad(&other); if (atomicCompareExchangeWeak(&other, seen, seen + 1u).exchanged) { break; } }\n${APPEND}`,
  ],
  ['a count whose last arrival sets a flag', `if (atomicAdd(&other, 1u) == 127u) { more[0] = 1u; }\n${APPEND}`],
  ['a return after the append', `${APPEND}\nif (atomicAdd(&other, 1u) != 127u) { return; } more[0] = 1u;`],
  [
    'a flag in workgroup memory',
    `atomicStore(&flag, 1u); workgroupBarrier(); more[g.x] = atomicLoad(&flag);\n${APPEND}`,
    'var<workgroup> flag: atomic<u32>;',
  ],
])('%s beside an append is not blamed', (_, body, head = '') => expect(blamed(body, head)).toEqual(['next']));

test.each([
  ['a value', 'more[g.x] = ticket;'],
  ['a branch', 'if (ticket == 0u) { more[g.x] = 1u; }'],
  ['a switch', 'switch ticket { case 0u: { more[g.x] = 1u; } default: {} }'],
  ['a return', 'if (ticket != 0u) { return; } more[g.x] = 1u;'],
  ['a break', 'var n = 0u; loop { n++; if (n > ticket) { break; } } more[g.x] = n;'],
  ['a continue', 'for (var n = 0u; n < 2u; n++) { if (ticket == n) { continue; } more[g.x] += 1u; }'],
  ['a break if', 'loop { more[g.x] += 1u; continuing { break if more[g.x] > ticket; } }'],
  ['a later round', 'var v = 0u; for (var n = 0u; n < 2u; n++) { more[g.x] = v; v = ticket; }'],
  ['a pointer', 'let p = &more[ticket]; *p = g.x;'],
  [
    'a pointer parameter',
    'var v = 0u; put(&v, ticket); more[g.x] = v;',
    'fn put(p: ptr<function, u32>, v: u32) { *p = v; }',
  ],
  [
    'a call that is skipped',
    '_ = ticket == 0u && mark(g.x);',
    'fn mark(i: u32) -> bool { more[i] = 1u; return true; }',
  ],
  [
    'a choice of returns',
    'more[g.x] = sign(ticket);',
    'fn sign(v: u32) -> u32 { if (v == 0u) { return 0u; } return 1u; }',
  ],
  [
    'workgroup memory',
    'held[l] = ticket; workgroupBarrier(); more[g.x] = workgroupUniformLoad(&held[0]);',
    'var<workgroup> held: array<u32, 64>;',
  ],
])('a second ticket that acts through %s is blamed too', (_, use, head = '') => {
  expect(blamed(`${APPEND}\nlet ticket = atomicAdd(&other, 1u); ${use}`, head)).toEqual(['next', 'other']);
});

test('an append comes before a bystander on another element of its counters', () => {
  const raise =
    'loop { let seen = atomicLoad(&counters[1]); if (seen >= g.x || atomicCompareExchangeWeak(&counters[1], seen, g.x).exchanged) { break; } }';
  const code = kernel(
    ['counters: array<atomic<u32>, 2>', 'list: array<u32>'],
    `${raise}\nlist[atomicAdd(&counters[0], 1u)] = g.x;`,
  );
  const { findings } = checkLaunch(launchOf(code, 2, words(2), words(128)), { seed: 1 });
  expect(findings).toMatchObject([
    { sites: [{ line: 4 }, { line: 3 }], operations: ['atomicAdd', 'atomicCompareExchangeWeak'] },
  ]);
});
