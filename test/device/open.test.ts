import { expect, test } from 'vitest';
import { listAdapters, openDevice } from '../../src/device/open.js';
import { dawnDevice, describeDawn, download, upload } from '../support/dawn.js';

describeDawn('Dawn', () => {
  test('a device has more than the default limits, and works', async () => {
    const device = await dawnDevice();
    expect(device.limits.maxBufferSize).toBeGreaterThan(256 << 20);
    expect([...new Uint32Array(await download(device, upload(device, Uint32Array.of(1, 2))))]).toEqual([1, 2]);
  });

  test('an adapter is chosen by any part of its listed name', async () => {
    const [listed] = await listAdapters();
    const { description } = await openDevice({ adapter: listed.name.slice(1).toUpperCase() });
    expect(description).toEqual(listed);
    await expect(openDevice({ adapter: 'no such card' })).rejects.toThrow('Unknown adapter "no such card"');
  });
});
