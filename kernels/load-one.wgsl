// One input buffer, seen both as words and as aligned quads.

@group(0) @binding(0) var<storage, read> reduce_words: array<u32>;
@group(0) @binding(1) var<storage, read> reduce_quads: array<vec4u>;

fn reduce_load(at: vec2u) -> reduce_Quads {
  let quad = reduce_quads[at.x];
  return reduce_Quads(quad, quad);
}

fn reduce_gather(at: vec4u, other_at: vec4u) -> reduce_Quads {
  let quad = vec4u(reduce_words[at.x], reduce_words[at.y], reduce_words[at.z], reduce_words[at.w]);
  return reduce_Quads(quad, quad);
}
