// One input buffer, seen both as words and as aligned runs of four. A dot product has a second, renamed copy.

@group(0) @binding(reduce_first_BINDING) var<storage, read> reduce_first_words: array<u32>;
@group(0) @binding(reduce_first_BINDING + 1) var<storage, read> reduce_first_quads: array<vec4u>;

// Four values from `start` on. Any that lie outside the binding's `count` are arbitrary.
fn reduce_first_load(start: u32, count: u32) -> vec4u {
  if start % 4u == 0u && start < (count & ~3u) {
    return reduce_first_quads[start / 4u];
  }
  let at = min(vec4u(start) + vec4u(0u, 1u, 2u, 3u), vec4u(count - 1u));
  return vec4u(reduce_first_words[at.x], reduce_first_words[at.y], reduce_first_words[at.z], reduce_first_words[at.w]);
}
