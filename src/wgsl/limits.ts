// The limits on a shader. Each is at or above Dawn's own, where Dawn has one.

export const MAX_CODE_LENGTH = 2 ** 23;
/** Brackets, blocks and `else if` inside one another. */
export const MAX_NESTING = 256;
/** Operations, statements and declarations that wait on one another, such as the terms of one long sum. */
export const MAX_DEPTH = 800;
/** In all the arrays and structs that constant expressions build. */
export const MAX_CONSTANT_BYTES = 2 ** 25;
export const MAX_TYPE_BYTES = 2 ** 32;
