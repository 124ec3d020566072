// An order-independent replacement for a compare-exchange float add. `createAccumulator` adds the declarations that it
// needs, and a renamed copy of round.wgsl.
//
// A cell is an integer in signed 32-bit digits, lowest first. A digit carries only when it wraps, so each total has one
// form, whatever the order of the additions. The last word counts carries in fours, and its two lowest bits are flags.

fn accumulate_add(cell: u32, value: f32) {
  accumulate_add_bits(cell, bitcast<u32>(value));
}

// For values that are still bits: a device may flush a subnormal f32 to zero, or mishandle a NaN.
fn accumulate_add_bits(cell: u32, bits: u32) {
  let value = accumulate_split(bits);
  let last = (cell + 1u) * accumulate_WORDS - 1u;
  if value.magnitude >= accumulate_LIMIT {
    atomicOr(&accumulate_cells[last], accumulate_flags_for(value.sign, value.magnitude > accumulate_INFINITY));
    return;
  }

  var significand = value.significand;
  if value.shift < accumulate_DROPPED_BITS {
    // To the nearest multiple of the resolution, ties to even.
    let cut = min(accumulate_DROPPED_BITS - value.shift, 25u);
    significand = (significand + (1u << (cut - 1u)) - 1u + ((significand >> cut) & 1u)) >> cut;
  }
  let shift = max(value.shift, accumulate_DROPPED_BITS) - accumulate_DROPPED_BITS;
  let units = i32(significand) * value.sign;
  var amount = units << (shift % 32u);
  var carry = ((units >> 1u) >> (31u - shift % 32u)) + i32(amount < 0);

  for (var at = cell * accumulate_WORDS + shift / 32u; at < last; at++) {
    amount = carry + accumulate_add_digit(at, amount);
    if amount == 0 {
      return;
    }
    carry = 0;
  }
  let overflow = accumulate_add_digit(last, amount * 4);
  if overflow != 0 {
    atomicOr(&accumulate_cells[last], accumulate_flags_for(overflow, false));
  }
}

// Returns the carry: 1 if the digit wrapped upwards, -1 if downwards.
fn accumulate_add_digit(at: u32, amount: i32) -> i32 {
  if amount == 0 {
    return 0;
  }
  let before = atomicAdd(&accumulate_cells[at], amount);
  let after = before + amount;
  return select(0, (amount >> 31u) | 1, ((before ^ after) & (amount ^ after)) < 0);
}

// The cell's correctly rounded total, as bits. Call this, and the two functions below, in a later dispatch.
fn accumulate_bits(cell: u32) -> u32 {
  var integer = accumulate_Integer();
  var borrow = 0i;
  let last = (cell + 1u) * accumulate_WORDS - 1u;
  for (var at = cell * accumulate_WORDS; at < last; at++) {
    let digit = atomicLoad(&accumulate_cells[at]);
    accumulate_append(&integer, u32(digit + borrow));
    borrow = select(digit >> 31u, borrow, digit == 0);
  }
  let flagged = atomicLoad(&accumulate_cells[last]);
  let top = (flagged >> 2u) + borrow;
  accumulate_append(&integer, u32(top));
  return accumulate_round(accumulate_normalize(integer, top < 0, i32(accumulate_DROPPED_BITS) - 149), flagged & 3);
}

fn accumulate_value(cell: u32) -> f32 {
  return bitcast<f32>(accumulate_bits(cell));
}

// Whether a term was NaN or reached the limit, or the total is too large for an f32.
fn accumulate_overflowed(cell: u32) -> bool {
  return (accumulate_bits(cell) & 0x7fffffffu) >= accumulate_INFINITY;
}
