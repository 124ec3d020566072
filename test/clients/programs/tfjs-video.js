// Edge detection on video frames of 1280×720, which uploads 11 MB in each step. The argument is the number of frames.
import './dawn.js';
import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { noise } from './cases.js';

await tf.setBackend('webgpu');
const shape = [1, 720, 1280, 3];
const filter = tf.tensor(noise(108), [3, 3, 3, 4]);
const rows = noise(tf.util.sizeFromShape(shape) + 1000);

for (let step = 0; step < Number(process.argv[2]); step++) {
  const edges = tf.tidy(() => {
    const frame = tf.tensor(rows.subarray(step % 1000, (step % 1000) + tf.util.sizeFromShape(shape)), shape);
    return tf.avgPool(tf.abs(tf.conv2d(frame, filter, 1, 'same')), 16, 16, 'valid');
  });
  await edges.data();
  edges.dispose();
}
