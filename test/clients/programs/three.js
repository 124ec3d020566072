import { Fn, instancedArray, instanceIndex, Loop, uniform, vec3 } from 'three/tsl';
import { noise, runCases } from './cases.js';
import { read, renderer } from './three-renderer.js';

await runCases({
  particles() {
    const [positions, velocities] = [1, 2].map((seed) => instancedArray(noise(4000, seed), 'vec4'));
    const step = uniform(0.01);
    const advance = Fn(() => {
      const [position, velocity] = [positions.element(instanceIndex), velocities.element(instanceIndex)];
      Loop(4, () => {
        velocity.xyz.addAssign(vec3(0, -9.8, 0).sub(position.xyz.normalize()).mul(step));
        position.addAssign(velocity.mul(step));
      });
    })().compute(1000);
    for (let frame = 0; frame < 5; frame++) renderer.compute(advance);
    return read(positions);
  },
  racy() {
    const heights = instancedArray(noise(1024), 'float');
    const smooth = Fn(() => {
      heights.element(instanceIndex).assign(heights.element(instanceIndex.add(1).mod(1024)).mul(0.5));
    })().compute(1024);
    renderer.compute(smooth);
    return read(heights);
  },
});
process.exit();
