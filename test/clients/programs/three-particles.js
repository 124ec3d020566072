// A million particles on springs, whose 16 MiB of positions are read back in each step. The argument is the steps.
import { Fn, instancedArray, instanceIndex } from 'three/tsl';
import { noise } from './cases.js';
import { read, renderer } from './three-renderer.js';

const COUNT = 2 ** 20;
const positions = instancedArray(COUNT, 'vec4');
const velocities = instancedArray(COUNT, 'vec4');
const kicks = instancedArray(noise(4 * 1021), 'vec4');
const advance = Fn(() => {
  const [position, velocity] = [positions.element(instanceIndex), velocities.element(instanceIndex)];
  velocity.addAssign(kicks.element(instanceIndex.mod(1021)).sub(position).mul(0.01));
  position.addAssign(velocity.mul(0.01));
})().compute(COUNT);

for (let step = 0; step < Number(process.argv[2]); step++) {
  renderer.compute(advance);
  await read(positions);
}
process.exit();
