// The adapter that the program gets: the one that the user chose, but with traced devices.
import { basename } from 'node:path';
import { errorData } from '../../base/errors.js';
import { cpuControls } from '../../device/cpu/controls.js';
import type { DawnToggles } from '../../device/dawn.js';
import { openGpu } from '../../device/open.js';
import { callSite } from '../../trace/call-site.js';
import { JournalWriter } from '../journal.js';
import { readOrder } from '../order.js';
import { DeviceSession } from './session.js';

export async function tracedAdapter(folder: string, toggles: DawnToggles): Promise<GPUAdapter> {
  const order = readOrder(folder);
  // Libraries fall back to another backend when this fails, so the failure is not left to the program to report.
  const { adapter, description } = await openGpu({ ...order.open, toggles }).catch((error) => {
    new JournalWriter(folder).append({ failure: errorData(error) });
    throw error;
  });
  const requestDevice = adapter.requestDevice.bind(adapter);
  const traced = async (descriptor?: GPUDeviceDescriptor): Promise<GPUDevice> => {
    const at = callSite();
    const real = await requestDevice(descriptor);
    cpuControls(real)?.beginRun(order.cpu);
    const journal = new JournalWriter(folder);
    const site = at ? `${basename(at.file)}:${at.line}` : '';
    journal.append({ header: { site, startedAtNs: Number(process.hrtime.bigint()), adapter: description } });
    return new DeviceSession(real, order, journal).device;
  };
  return Object.defineProperty(adapter, 'requestDevice', { value: traced, writable: true });
}
