// Has a race, a failed reference and growing differences, and labels that every format must keep as text.
import { createKit } from 'detcheck';

export const LABEL = '</script><img src=x onerror=alert(1)> ]]> & "q" `|*b*_ [a](b) {0} @someone \u001b[31m\u0000';

const code = `@group(0) @binding(0) var<storage, read_write> field: array<f32>;
var<workgroup> last: f32;
@compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
  last = f32(id.x); // </script><b id="injected">\`\`\`</b>
  workgroupBarrier();
  field[id.x] = 2 * field[id.x] + last;
}`;

export default {
  name: LABEL,
  outputs: { [LABEL]: { type: 'f32', shape: [8, 4, 2] } },
  run({ device, checkpoint }) {
    const kit = createKit(device);
    const field = kit.buffer(LABEL, 64);
    const shader = kit.shader(LABEL.replace('\u0000', ''), code);
    for (let step = 0; step < 3; step++) {
      kit.submit(shader('main', 4, { field }));
      checkpoint({ [LABEL]: field });
    }
    return { [LABEL]: field };
  },
  reference: () => ({ [LABEL]: new Float32Array(64).fill(1) }),
};
