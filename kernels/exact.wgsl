// Exact sums, as integers. Bin `i` counts units of 256^i, where one unit is the least f32 (2^-149) or its square.
// Integer addition commutes, so neither the order of the atomics nor the partition of the input can show.
//
// A value adds less than 2^16 to any bin and a workgroup takes at most 2^15 values, so a bin never overflows.

// The digits, then the flags for infinities.
const reduce_RECORD = reduce_DIGITS + 1u;
const reduce_ONE = 0x3f800000u;

// Two records for each term: the running total, then the last finished one, which the host reads.
@group(0) @binding(102) var<storage, read_write> reduce_totals: array<atomic<i32>>;

// A row for each bin, with several columns for each term, so that neighbouring invocations use different banks.
var<workgroup> reduce_bins: array<atomic<i32>, reduce_BINS * reduce_COLUMNS>;
var<workgroup> reduce_flags: array<atomic<i32>, reduce_TERMS>;
var<workgroup> reduce_record: array<i32, reduce_RECORD>;

fn reduce_place(term: u32, bin: u32, copy: u32) -> u32 {
  return bin * reduce_COLUMNS + (term * reduce_COPIES + copy % reduce_COPIES);
}

// Adds one 16-bit limb of a value. The `%` and `min` change nothing, but let the compiler drop its bounds check.
fn reduce_deposit(term: u32, shift: u32, limb: u32, amount: i32) {
  let column = min(term, reduce_TERMS - 1u) * reduce_COPIES + reduce_lane % reduce_COPIES;
  let bin = shift / 8u % (reduce_BINS - 2u * (reduce_LIMBS - 1u));
  atomicAdd(&reduce_bins[bin * reduce_COLUMNS + column + limb % reduce_LIMBS * (2u * reduce_COLUMNS)], amount);
}

// What an infinity or NaN adds to the bins is harmless, because its flag overrides them.
fn reduce_deposit_value(term: u32, bits: u32) {
  let value = reduce_split(bits);
  let scaled = i32(value.significand << (value.shift % 8u)) * value.sign;
  reduce_deposit(term, value.shift, 0u, scaled & 0xffff);
  reduce_deposit(term, value.shift, 1u, scaled >> 16u);
}

fn reduce_deposit_product(a_bits: u32, b_bits: u32) {
  let a = reduce_split(a_bits);
  let b = reduce_split(b_bits);
  let sign = (i32(a_bits ^ b_bits) >> 31u) | 1;
  // A 31-bit by 24-bit product, in 16-bit limbs.
  let shift = a.shift + b.shift;
  let x = a.significand << (shift % 8u);
  let y = b.significand;
  let low = (x & 0xffffu) * (y & 0xffffu);
  let middle = (x & 0xffffu) * (y >> 16u) + (x >> 16u) * (y & 0xffffu) + (low >> 16u);
  let high = i32((x >> 16u) * (y >> 16u) + (middle >> 16u)) * sign;
  reduce_deposit(0u, shift, 0u, i32(low & 0xffffu) * sign);
  reduce_deposit(0u, shift, 1u, i32(middle & 0xffffu) * sign);
  reduce_deposit(0u, shift, 2u, high & 0xffff);
  reduce_deposit(0u, shift, 3u, high >> 16u);
}

fn reduce_all_finite(bits: vec4u) -> bool {
  let magnitudes = bits & vec4u(0x7fffffffu);
  return max(max(magnitudes.x, magnitudes.y), max(magnitudes.z, magnitudes.w)) < reduce_INFINITY;
}

// Notes a product that is not finite. A lone value is its product with one.
fn reduce_flag(term: u32, a_bits: u32, b_bits: u32) {
  let a = reduce_split(a_bits);
  let b = reduce_split(b_bits);
  let larger = max(a.magnitude, b.magnitude);
  if larger >= reduce_INFINITY {
    let is_nan = larger > reduce_INFINITY || min(a.magnitude, b.magnitude) == 0u;
    atomicOr(&reduce_flags[term], reduce_flags_for(a.sign * b.sign, is_nan));
  }
}

fn reduce_flag_four(terms: vec4u, a: vec4u, b: vec4u) {
  if !(reduce_all_finite(a) & reduce_all_finite(b)) {
    reduce_flag(terms.x, a.x, b.x);
    reduce_flag(terms.y, a.y, b.y);
    reduce_flag(terms.z, a.z, b.z);
    reduce_flag(terms.w, a.w, b.w);
  }
}

fn reduce_add(term: u32, bits: u32) {
  reduce_deposit_value(term, bits);
  reduce_flag(term, bits, reduce_ONE);
}

fn reduce_add_four(terms: vec4u, bits: vec4u) {
  reduce_deposit_value(terms.x, bits.x);
  reduce_deposit_value(terms.y, bits.y);
  reduce_deposit_value(terms.z, bits.z);
  reduce_deposit_value(terms.w, bits.w);
  reduce_flag_four(terms, bits, vec4u(reduce_ONE));
}

fn reduce_add_products(a: vec4u, b: vec4u) {
  reduce_deposit_product(a.x, b.x);
  reduce_deposit_product(a.y, b.y);
  reduce_deposit_product(a.z, b.z);
  reduce_deposit_product(a.w, b.w);
  reduce_flag_four(vec4u(), a, b);
}

// Leaves the total of a bin's copies in one of them. Each bin starts at another copy, and so in another bank.
fn reduce_fold_copies(term: u32, bin: u32) {
  var total = 0i;
  for (var copy = 0u; copy < reduce_COPIES; copy++) {
    total += atomicLoad(&reduce_bins[reduce_place(term, bin, bin + copy)]);
  }
  atomicStore(&reduce_bins[reduce_place(term, bin, bin)], total);
}

// The bytes of four bins that have the weight of one digit. At 10 bits, 2^21 workgroups can add theirs.
fn reduce_digit(term: u32, digit: u32) -> i32 {
  var amount = 0i;
  for (var byte = 0u; byte < 4u; byte++) {
    let bin = digit - byte;
    if bin < reduce_BINS {
      let shifted = atomicLoad(&reduce_bins[reduce_place(term, bin, bin)]) >> (8u * byte);
      amount += select(shifted & 0xff, shifted, byte == 3u);
    }
  }
  return amount;
}

fn reduce_publish_sums(lane: u32, group: u32) {
  workgroupBarrier();
  if reduce_COPIES > 1u {
    for (var at = lane; at < reduce_TERMS * reduce_BINS; at += reduce_SIZE) {
      reduce_fold_copies(at % reduce_TERMS, at / reduce_TERMS);
    }
    workgroupBarrier();
  }
  for (var at = lane; at < reduce_TERMS * reduce_DIGITS; at += reduce_SIZE) {
    let term = at % reduce_TERMS;
    let digit = at / reduce_TERMS;
    let amount = reduce_digit(term, digit);
    if amount != 0 {
      atomicAdd(&reduce_totals[term * 2u * reduce_RECORD + digit], amount);
    }
  }
  for (var term = lane; term < reduce_TERMS; term += reduce_SIZE) {
    let flags = atomicLoad(&reduce_flags[term]);
    if flags != 0 {
      atomicOr(&reduce_totals[term * 2u * reduce_RECORD + reduce_DIGITS], flags);
    }
  }
}

fn reduce_round_record() -> u32 {
  var integer = reduce_Integer();
  var carry = 0i;
  for (var first = 0u; first < reduce_DIGITS; first += 4u) {
    let a = reduce_record[first] + carry;
    let b = reduce_record[first + 1u] + (a >> 8u);
    let c = reduce_record[first + 2u] + (b >> 8u);
    let d = reduce_record[first + 3u] + (c >> 8u);
    carry = d >> 8u;
    reduce_append(&integer, u32((a & 0xff) | ((b & 0xff) << 8u) | ((c & 0xff) << 16u) | (d << 24u)));
  }
  var value = reduce_normalize(integer, carry < 0, reduce_UNIT_EXPONENT);
  if reduce_ROOT {
    value = reduce_square_root(value);
  }
  return reduce_round(value, reduce_record[reduce_DIGITS]);
}

fn reduce_conclude_sum(lane: u32, term: u32) {
  for (var digit = lane; digit < reduce_RECORD; digit += reduce_SIZE) {
    let at = term * 2u * reduce_RECORD + digit;
    let amount = atomicLoad(&reduce_totals[at]);
    reduce_record[digit] = amount;
    atomicStore(&reduce_totals[at], 0);
    atomicStore(&reduce_totals[at + reduce_RECORD], amount);
  }
  workgroupBarrier();
  if lane == 0u {
    reduce_results[term] = reduce_round_record();
  }
}
