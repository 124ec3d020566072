// Adds the keyed 16-byte blocks of one binding into a slot. src/numeric/digest.ts defines the digest.

struct Piece {
  // Words at the start of the binding that only pad it to an aligned offset.
  skipped: u32,
  // The position of the piece's first block in the whole range.
  first_block: u32,
}

// Two views of the same bytes: wide loads are faster, but need alignment and cannot reach a ragged end.
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read> blocks: array<vec4u>;
@group(0) @binding(2) var<uniform> piece: Piece;
@group(0) @binding(3) var<uniform> slot: u32;
@group(0) @binding(4) var<storage, read_write> slots: array<atomic<u32>, 64>;

const SIZE = 256u;

var<workgroup> shared_sums: array<atomic<u32>, 4>;

fn stir(word: u32, neighbour: u32, factor: u32, key: u32) -> u32 {
  return (word ^ ((neighbour << 15u) | (neighbour >> 17u))) * factor + key;
}

fn mix_round(block: vec4u, key: u32) -> vec4u {
  let a = stir(block.x, block.w, 0x85ebca6bu, key);
  let b = stir(block.y, a, 0xc2b2ae35u, key);
  let c = stir(block.z, b, 0x27d4eb2fu, key);
  return vec4u(a, b, c, stir(block.w, c, 0x7feb352du, key));
}

fn permute(block: vec4u, index: u32) -> vec4u {
  let key = (piece.first_block + index + 1u) * 0x9e3779b1u;
  return mix_round(mix_round(mix_round(block, key), key), key);
}

fn word_or_zero(index: u32) -> u32 {
  if index < arrayLength(&words) {
    return words[index];
  }
  return 0u;
}

@compute @workgroup_size(SIZE)
fn digest(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_index) lane: u32,
  @builtin(num_workgroups) groups: vec3u,
) {
  let word_count = arrayLength(&words) - piece.skipped;
  let stride = groups.x * SIZE;
  var sums = vec4u();
  var index = id.x;

  if piece.skipped % 4u == 0u {
    // Four loads at a time keep enough of them in flight to fill the memory bus.
    for (; index + 3u * stride < word_count / 4u; index += 4u * stride) {
      let at = piece.skipped / 4u + index;
      let a = blocks[at];
      let b = blocks[at + stride];
      let c = blocks[at + 2u * stride];
      let d = blocks[at + 3u * stride];
      sums += permute(a, index) + permute(b, index + stride);
      sums += permute(c, index + 2u * stride) + permute(d, index + 3u * stride);
    }
  }
  for (; index * 4u < word_count; index += stride) {
    let at = piece.skipped + index * 4u;
    sums += permute(vec4u(words[at], word_or_zero(at + 1u), word_or_zero(at + 2u), word_or_zero(at + 3u)), index);
  }

  atomicAdd(&shared_sums[0], sums.x);
  atomicAdd(&shared_sums[1], sums.y);
  atomicAdd(&shared_sums[2], sums.z);
  atomicAdd(&shared_sums[3], sums.w);
  workgroupBarrier();
  if lane < 4u {
    atomicAdd(&slots[slot * 4u + lane], atomicLoad(&shared_sums[lane]));
  }
}
