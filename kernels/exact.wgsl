// Exact sums, as integers. Bin `i` counts units of 256^i, where one unit is the least f32 (2^-149) or its square.
// Integer addition commutes, so neither the order of the atomics nor the partition of the input can show.
//
// A value adds less than 2^16 to any bin and a workgroup takes at most 2^15 values, so a bin never overflows.

// The digits, then the flags for infinities.
const reduce_RECORD = reduce_DIGITS + 1u;

// Two records for each term: the running total, then the last finished one, which the host reads.
@group(0) @binding(102) var<storage, read_write> reduce_totals: array<atomic<i32>>;

// A row for each bin, with several columns for each term, so that neighbouring invocations use different banks.
var<workgroup> reduce_bins: array<atomic<i32>, reduce_BINS * reduce_COLUMNS>;
var<workgroup> reduce_flags: array<atomic<i32>, reduce_TERMS>;
var<workgroup> reduce_record: array<i32, reduce_RECORD>;

fn reduce_place(term: u32, bin: u32, copy: u32) -> u32 {
  return bin * reduce_COLUMNS + (term * reduce_COPIES + copy % reduce_COPIES);
}

fn reduce_deposit(term: u32, bin: u32, amount: i32) {
  atomicAdd(&reduce_bins[reduce_place(term, bin, reduce_lane)], amount);
}

fn reduce_add(term: u32, bits: u32) {
  let value = reduce_split(bits);
  if value.magnitude >= reduce_INFINITY {
    atomicOr(&reduce_flags[term], reduce_flags_for(value.sign, value.magnitude > reduce_INFINITY));
  }
  let scaled = i32(value.significand << (value.shift % 8u)) * value.sign;
  reduce_deposit(term, value.shift / 8u, scaled & 0xffff);
  reduce_deposit(term, value.shift / 8u + 2u, scaled >> 16u);
}

fn reduce_add_product(a_bits: u32, b_bits: u32) {
  let a = reduce_split(a_bits);
  let b = reduce_split(b_bits);
  let sign = a.sign * b.sign;
  let larger = max(a.magnitude, b.magnitude);
  if larger >= reduce_INFINITY {
    let is_nan = larger > reduce_INFINITY || min(a.magnitude, b.magnitude) == 0u;
    atomicOr(&reduce_flags[0], reduce_flags_for(sign, is_nan));
  }
  // A 31-bit by 24-bit product, in 16-bit limbs.
  let shift = a.shift + b.shift;
  let x = a.significand << (shift % 8u);
  let y = b.significand;
  let low = (x & 0xffffu) * (y & 0xffffu);
  let middle = (x & 0xffffu) * (y >> 16u) + (x >> 16u) * (y & 0xffffu) + (low >> 16u);
  let high = (x >> 16u) * (y >> 16u) + (middle >> 16u);
  reduce_deposit(0u, shift / 8u, i32(low & 0xffffu) * sign);
  reduce_deposit(0u, shift / 8u + 2u, i32(middle & 0xffffu) * sign);
  reduce_deposit(0u, shift / 8u + 4u, i32(high & 0xffffu) * sign);
  reduce_deposit(0u, shift / 8u + 6u, i32(high >> 16u) * sign);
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
