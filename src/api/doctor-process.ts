// The process in which `doctor` tries the drivers, so that their crashes and their chatter stay out of its answer.
import { type AdapterDescription, listAdapters, openDevice } from '../device/open.js';
import { noProgress } from '../diagnose/investigation.js';
import { serve } from './supervised.js';

export interface Setup {
  adapters: AdapterDescription[];
  /** What `--engine auto` uses. */
  chosen: AdapterDescription;
}

serve(noProgress(), async (): Promise<Setup> => {
  const adapters = await listAdapters();
  // Opening the device shows that the driver works, not only that it is there.
  const { description: chosen } = await openDevice({ engine: 'auto' });
  return { adapters, chosen };
});
