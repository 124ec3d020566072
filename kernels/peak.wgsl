// The largest value, found among integer keys that sort as the floats do. It is exact in any order, so all modes share it.

// Zero is below every value's key, and stands for "none yet".
@group(0) @binding(103) var<storage, read_write> reduce_peak: atomic<u32>;

var<private> reduce_own_peak: u32;
var<workgroup> reduce_group_peak: atomic<u32>;

const reduce_NAN_KEY = 0xffffffffu;

fn reduce_key(bits: u32) -> u32 {
  let flipped = bits ^ reduce_FLIP;
  let key = flipped ^ (u32(i32(flipped) >> 31u) | 0x80000000u);
  return select(key, reduce_NAN_KEY, (bits & 0x7fffffffu) > 0x7f800000u);
}

fn reduce_keep(bits: vec4u) {
  let largest = max(max(reduce_key(bits.x), reduce_key(bits.y)), max(reduce_key(bits.z), reduce_key(bits.w)));
  reduce_own_peak = max(reduce_own_peak, largest);
}

fn reduce_publish_peak(lane: u32) {
  atomicMax(&reduce_group_peak, reduce_own_peak);
  workgroupBarrier();
  if lane == 0u {
    atomicMax(&reduce_peak, atomicLoad(&reduce_group_peak));
  }
}

// The peak comes after any sums.
fn reduce_conclude_peak(lane: u32) {
  if lane == 0u {
    let key = max(atomicLoad(&reduce_peak), reduce_key(reduce_NEUTRAL));
    let bits = select(~key, key ^ 0x80000000u, key >= 0x80000000u) ^ reduce_FLIP;
    reduce_results[reduce_TERMS] = select(bits, 0x7fc00000u, key == reduce_NAN_KEY);
    atomicStore(&reduce_peak, 0u);
  }
}
