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

let journal: JournalWriter | undefined;

export async function tracedAdapter(folder: string, toggles: DawnToggles): Promise<GPUAdapter> {
  const order = readOrder(folder);
  const writer = (): JournalWriter => (journal ??= new JournalWriter(folder));
  // Libraries fall back to another backend when this fails, so the failure is not left to the program to report.
  const { adapter, description } = await openGpu({ ...order.open, toggles }).catch((error) => {
    writer().begin({ failure: errorData(error) });
    throw error;
  });
  const requestDevice = adapter.requestDevice.bind(adapter);
  const traced = async (descriptor?: GPUDeviceDescriptor): Promise<GPUDevice> => {
    const at = callSite();
    const real = await requestDevice(descriptor);
    cpuControls(real)?.beginRun(order.cpu);
    const site = at ? `${basename(at.file)}:${at.line}` : '';
    const header = { site, startedAtNs: Number(process.hrtime.bigint()), adapter: description };
    return new DeviceSession(real, order, writer(), header).device;
  };
  return Object.defineProperty(adapter, 'requestDevice', { value: traced, writable: true });
}
