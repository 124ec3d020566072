// On a GPU no run can be replayed, so the host's share in a spread is either nil or unknown.
import { expect, test } from 'vitest';
import { hostShareOf } from '../../src/diagnose/host-share.js';
import type { RunRecord } from '../../src/runner/subject.js';
import { HOST } from '../../src/trace/types.js';

const runOf = ({ buffer = 'same', upload = 'same', number = 'same' }) => {
  const event = (kind: string, resource: number, before: string) => ({
    kind,
    command: 0,
    name: kind,
    touches: [{ resource, before }],
  });
  const events = [
    event('readback', 0, buffer),
    event('upload', HOST, upload),
    event('output', 0, buffer),
    event('output', HOST, number),
  ];
  return { adapter: { engine: 'gpu' }, events } as unknown as RunRecord;
};

test.each([
  [{ buffer: 'other' }, undefined],
  [{ buffer: 'other', upload: 'other' }, { outcome: 'unknown' }],
  [{ buffer: 'other', number: 'other' }, { outcome: 'unknown' }],
])('when %j differs, the share is %j', (differences, share) => {
  expect(hostShareOf(runOf({}), runOf({}), runOf(differences))).toEqual(share);
});
