// The two input buffers of a dot product, each seen both as words and as aligned quads.

@group(0) @binding(0) var<storage, read> reduce_words: array<u32>;
@group(0) @binding(1) var<storage, read> reduce_quads: array<vec4u>;
@group(0) @binding(2) var<storage, read> reduce_others: array<u32>;
@group(0) @binding(3) var<storage, read> reduce_other_quads: array<vec4u>;

fn reduce_load(at: vec2u) -> reduce_Quads {
  return reduce_Quads(reduce_quads[at.x], reduce_other_quads[at.y]);
}

fn reduce_gather(at: vec4u, other_at: vec4u) -> reduce_Quads {
  return reduce_Quads(
    vec4u(reduce_words[at.x], reduce_words[at.y], reduce_words[at.z], reduce_words[at.w]),
    vec4u(reduce_others[other_at.x], reduce_others[other_at.y], reduce_others[other_at.z], reduce_others[other_at.w]),
  );
}
