// Generates valid, race-free programs whose results WGSL fixes to the bit, apart from their subgroup operations.
// Every operation has an operand that is known only at run time, so none can be a constant-expression error.
import { choicesFor, range } from './choices.js';

const INVOCATIONS = 16;
export const WORKGROUPS = 3;
export const INPUT_WORDS = 64;
export const OUTPUT_WORDS = 5 + INVOCATIONS * WORKGROUPS;

const INTEGERS = ['u32', 'i32', 'vec3u', 'vec3i'];
const TYPES = [...INTEGERS, 'bool', 'f32', 'Row', 'Item'];
const ARITHMETIC = ['+', '-', '*', '/', '%', '&', '|', '^'];
const UNARY = ['~', 'abs', 'countOneBits', 'countLeadingZeros', 'firstLeadingBit', 'firstTrailingBit', 'reverseBits'];

const PRELUDE = `
alias Row = array<u32, 4>;
struct Item { id: i32, place: vec3u, row: Row }
struct Output { sum: atomic<u32>, peak: atomic<i32>, product: atomic<u32>, next: atomic<u32>, tickets: atomic<u32>, hashes: array<u32> }
override SCALE = 3u;
const TABLE = array(3, 1, 4, 1, 5, 9, 2, 6);
@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: Output;
var<workgroup> tile: array<Item, ${INVOCATIONS}>;
var<workgroup> leader: u32;
var<workgroup> votes: atomic<u32>;
var<workgroup> cells: array<u32, ${INVOCATIONS}>;
var<private> group: u32;
var<private> lane: u32;
var<private> hash = 17u;
var<private> kept: Item;
fn note(value: u32) -> u32 { hash = hash * 31 + value; return hash; }
fn digest(item: Item) -> u32 { return u32(item.id) + dot(item.place, vec3(3, 5, 7)) + item.row[0] - item.row[3]; }
fn broadcast(value: u32) -> u32 { if lane == 5 { leader = value; } return workgroupUniformLoad(&leader); }
fn vote(value: u32) -> u32 { atomicAdd(&votes, value); return workgroupUniformLoad(&votes); }
fn mixInto(cell: ptr<workgroup, u32>, value: u32) -> u32 { *cell = *cell * 5 + value; return *cell; }
fn multiply(value: u32) {
  var old = atomicLoad(&output.product);
  loop {
    let result = atomicCompareExchangeWeak(&output.product, old, (old + 1) * (value | 1) - 1);
    if result.exchanged { return; }
    old = result.old_value;
  }
}`;

class Generator {
  /** What can be named here: `{ text, type, isMutable }`. */
  scope = [
    { text: 'lane', type: 'u32' },
    { text: 'kept', type: 'Item', isMutable: true },
    { text: `output.hashes[group * ${INVOCATIONS} + lane]`, type: 'u32', isMutable: true },
  ];
  functions = [];
  names = 0;

  constructor(seed, usesSubgroups) {
    Object.assign(this, choicesFor('program', seed), { usesSubgroups });
  }

  /** The variables and their parts that have a type, as functions that give their text. */
  places(type, depth, mustBeMutable = false) {
    const index = (count) => {
      const value = this.value('u32', depth - 1);
      return this.pick(this.below(count), `${value} % ${count}`, `(${value} >> 30) * ${count} / 4`);
    };
    const partsOf = (text, whole) => {
      const part = (step, partType) => partsOf(() => text() + step(), partType);
      if (whole === type) return [text];
      if (whole === 'Row') return part(() => `[${index(4)}]`, 'u32');
      if (whole === 'Item')
        return [...part(() => '.id', 'i32'), ...part(() => '.place', 'vec3u'), ...part(() => '.row', 'Row')];
      return whole.startsWith('vec') ? part(() => this.pick('.y', `[${index(3)}]`), `${whole[4]}32`) : [];
    };
    return this.scope.flatMap((item) => (mustBeMutable && !item.isMutable ? [] : partsOf(() => item.text, item.type)));
  }

  /** A value, or a literal that is safe beside one. */
  operand(type, depth) {
    return this.below(4) > 0 ? this.value(type, depth) : `${type}(${this.pick(1, 2, 3, 7, 255, 65537, 2147483647)})`;
  }

  value(type, depth) {
    if (depth < 0) return this.leaf(type);
    const choices = [...this.places(type, depth).slice(-4), () => this.leaf(type)];
    if (depth > 0) choices.push(...this.compounds(type, depth - 1), ...this.calls(type, depth - 1));
    return this.pick(...choices)();
  }

  leaf(type) {
    const start = () => this.pick('lane', 'lane', 'words[1]');
    const word = () => `words[(${start()} + ${this.below(INPUT_WORDS)}) % ${INPUT_WORDS}]`;
    if (type === 'f32') return `f32(${word()} % 64)`;
    if (type === 'bool') return `(${word()} > 33)`;
    if (type === 'Row') return `Row(${range(4).map(word)})`;
    if (type === 'Item') return `Item(${['i32', 'vec3u', 'Row'].map((part) => this.leaf(part))})`;
    return type.startsWith('vec') ? `${type}(vec3(${range(3).map(word)}))` : `${type}(${word()})`;
  }

  compounds(type, depth) {
    const { pick } = this;
    const value = (of = type) => this.value(of, depth);
    const operand = (of = type) => this.operand(of, depth);
    if (type === 'Row') return [() => `Row(${range(4).map(() => value('u32'))})`];
    if (type === 'Item') return [() => `Item(${['i32', 'vec3u', 'Row'].map(value)})`];
    // Floats are small whole numbers, so nothing is rounded.
    if (type === 'f32') {
      return [
        () => `((${value()} ${pick('+', '-', '*')} ${pick(value(), 0, 1, -1)}) % 64)`,
        () => `${pick('min', 'max')}(${value()}, ${pick(value(), 7)})`,
        () => `select(${value()}, -${value()}, ${value('bool')})`,
        () => `f32(${value('i32')} % 64)`,
      ];
    }
    if (type === 'bool') {
      const [scalar, vector] = [pick('u32', 'i32'), pick('vec3u', 'vec3i')];
      return [
        () => `(${value(scalar)} ${pick('<', '<=', '>', '>=', '==', '!=')} ${operand(scalar)})`,
        () => `${pick('all', 'any')}(${value(vector)} ${pick('<=', '!=')} ${operand(vector)})`,
        () => `(${value()} ${pick('&&', '||', '&', '|', '!=')} ${value()})`,
        () => `(!${value()})`,
      ];
    }
    const isVector = type.startsWith('vec');
    const [unsigned, scalar] = isVector ? ['vec3u', `${type[4]}32`] : ['u32', type];
    const binary = () => `(${value()} ${pick(...ARITHMETIC)} ${operand()})`;
    const smallFloats = () => `vec3f(${value('vec3i')} % 16)`;
    const whole = isVector
      ? [
          () => `${value()}.${pick('zxy', 'yyx', 'bgr')}`,
          () => `(${value(scalar)} ${pick('+', '*', '/', '%')} ${value()})`,
          () => `${type}(${value()}.xz, ${value(scalar)})`,
          () => `${type}(vec3i(mat2x3(${smallFloats()}, ${smallFloats()}) * ${smallFloats()}.xy))`,
        ]
      : [
          () => `${type}(note(${value('u32')}))`,
          () => `${type}(TABLE[${value('u32')} % 8])`,
          () => `${type}(${value('Row')}[${value('u32')} & 3] * SCALE)`,
          () => `${type}(${value('bool')})`,
          () => `${type}(i32(${value('f32')}))`,
          () => `${type}(mixInto(&cells[lane], ${value('u32')}))`,
        ];
    const bounded = () =>
      pick(`(${value()} & ${type}(1023))`, `(${value()} % ${type}(37))`, `(${value()} >> ${unsigned}(1))`);
    const scans = ['Add', 'Max', 'Xor', 'ExclusiveAdd', 'InclusiveMul', 'BroadcastFirst'];
    const meeting = () => `subgroup${pick(...scans)}(${value()})`;
    return [
      ...whole,
      binary,
      binary,
      binary,
      ...(this.usesSubgroups ? [meeting, meeting] : []),
      () =>
        `((${bounded()} ${pick(...ARITHMETIC)} ${pick(bounded, value)()}) ${pick('/', '%')} ${pick(bounded, operand)()})`,
      () => `(${operand()} ${pick(...ARITHMETIC)} ${value()})`,
      () => `(${value()} ${pick('<<', '>>')} ${pick(value(unsigned), `${unsigned}(${this.below(32)})`)})`,
      () => `${pick(...UNARY)}(${value()})`,
      () => `${pick('min', 'max')}(${value()}, ${operand()})`,
      () => `select(${value()}, ${operand()}, ${value('bool')})`,
      () => `bitcast<${type}>(${value(isVector ? pick('vec3u', 'vec3i') : pick('u32', 'i32'))})`,
    ];
  }

  calls(type, depth) {
    const pointers = this.scope.filter((item) => item.isLocal);
    return this.functions
      .filter((callee) => callee.type === type)
      .flatMap(({ name, valueType, pointerType }) => {
        const target = pointers.findLast((item) => item.type === pointerType);
        return target ? [() => `${name}(${this.value(valueType, depth)}, &${target.text})`] : [];
      });
  }

  declaration() {
    const [type, text, keyword] = [this.pick(...TYPES), `v${this.names++}`, this.pick('var', 'var', 'let')];
    // Dawn does not zero a variable again on each round of a loop, so every one gets a value.
    const statement = `${keyword} ${text}: ${type} = ${this.value(type, 2)};`;
    this.scope.push({ text, type, isMutable: keyword === 'var', isLocal: keyword === 'var' });
    return statement;
  }

  pointer() {
    const [type, name] = [this.pick(...TYPES.filter((type) => !type.endsWith('32'))), `p${this.names++}`];
    const target = this.pick(...this.places(type, 1, true))?.();
    if (!target) return this.declaration();
    this.scope.push({ text: `(*${name})`, type, isMutable: true });
    return `let ${name} = &${target};`;
  }

  assignment() {
    const type = this.pick(...TYPES);
    const target = this.pick(...this.places(type, 1, true))?.();
    if (!target) return this.declaration();
    const operator = INTEGERS.includes(type) ? this.pick('', ...ARITHMETIC) : '';
    if (/[iu]32/.test(type) && this.below(6) === 0) return `${target}${this.pick('++', '--')};`;
    if (type.startsWith('vec') && this.below(3) === 0) return `${target}.zx ${operator}= ${this.value(type, 1)}.xy;`;
    return `${target} ${operator}= ${this.value(type, 2)};`;
  }

  observation(type = this.pick(...TYPES), text = this.value(type, 2)) {
    const asWord = { Item: `digest(${text})`, Row: `${text}[lane % 4]`, f32: `u32(i32(${text}))` }[type];
    return `note(${asWord ?? (type.startsWith('vec') ? `dot(vec3u(${text}), vec3(1, 3, 9))` : `u32(${text})`)});`;
  }

  /** `where` has the function's `returns`, and says whether it `returnsAnywhere`, `isUniform`, `inLoop` or `inUniformLoop`. */
  block(depth, where) {
    const outer = this.scope.length;
    const statements = range(2 + this.below(3)).map(() => this.statement(depth, where));
    const observations = this.scope.splice(outer).map(({ type, text }) => this.observation(type, text));
    return [...statements, ...observations].join('\n');
  }

  statement(depth, where) {
    const condition = () => this.value('bool', 2);
    const choices = [
      () => this.declaration(),
      () => this.declaration(),
      () => this.assignment(),
      () => this.assignment(),
      () => this.observation(),
      () => this.pointer(),
      () =>
        this.pick(
          `atomicAdd(&output.sum, ${this.value('u32', 1)});`,
          `atomicMax(&output.peak, ${this.value('i32', 1)});`,
          `multiply(${this.value('u32', 1)});`,
          'atomicAdd(&output.tickets, atomicAdd(&output.next, 1));',
        ),
    ];
    if (where.isUniform)
      choices.push(
        () => this.exchange(),
        () => `note(${this.value('u32', 1)} + ${this.pick('broadcast', 'vote')}(${this.value('u32', 1)}));`,
        () => (where.returns ? this.exchange() : `m0 += together(${this.value('u32', 1)}, &m4);`),
      );
    const uniformly = () => `if broadcast(${this.value('u32', 1)}) % 3 == 0`;
    if (where.isUniform && where.inUniformLoop)
      choices.push(() => `${uniformly()} { ${this.pick('break', 'continue')}; }`);
    if (where.isUniform && where.returns) choices.push(() => `${uniformly()} { return ${this.value('u32', 1)}; }`);
    if (where.inLoop) choices.push(() => `if ${condition()} { ${this.pick('break', 'continue')}; }`);
    if (where.returnsAnywhere) choices.push(() => `if ${condition()} { return ${this.value(where.returns, 1)}; }`);
    return this.pick(...choices, ...(depth > 0 ? this.nestings(depth - 1, where) : []))();
  }

  nestings(depth, where) {
    const branch = () => `{\n${this.block(depth, { ...where, isUniform: false })}\n}`;
    const body = () => `{\n${this.block(depth, { ...where, isUniform: false, inLoop: true })}\n}`;
    const together = (changes) => `{\n${this.block(depth, { ...where, ...changes })}\n}`;
    const condition = () => this.value('bool', 2);
    const i = `n${this.names++}`;
    return [
      () => `if ${condition()} ${branch()} else if ${condition()} ${branch()}`,
      () => `if ${condition()} ${branch()} else ${branch()}`,
      () =>
        `switch ${this.value('u32', 1)} % 5 { case 0, 3 ${branch()} case 2, default ${branch()} case 4 { break; } }`,
      () => `for (var ${i} = ${this.value('u32', 1)} % 4; ${i} < 4; ${i}++) ${body()}`,
      () => `var ${i} = 0; while ${i} < 3 && ${condition()} { ${i}++; ${body()} }`,
      () =>
        `var ${i} = 0u; loop { ${body()} continuing { ${i} += 1; note(${i}); break if ${i} > 2 || ${condition()}; } }`,
      () => `for (var ${i} = 0u; ${i} < words[0] % 2 + 1; ${i}++) ${together({ inLoop: false, inUniformLoop: true })}`,
      () => `if words[${this.below(INPUT_WORDS)}] % 2 == 0 ${together()} else ${together()}`,
      // With its counter in memory, the engine takes this for a loop that may be waiting.
      () => `var ${i} = array(${this.value('u32', 1)} % 32); while ${i}[0] > 0 { ${i}[0]--; ${this.observation()} }`,
    ];
  }

  exchange() {
    const [item, neighbour] = [this.value('Item', 1), `${this.value('u32', 0)} % ${INVOCATIONS}`];
    return `tile[lane] = ${item}; workgroupBarrier(); kept = tile[${neighbour}]; workgroupBarrier();`;
  }

  /** One that `isUniform` may hold barriers, so expressions never call it. */
  helper(name, [type, valueType, pointerType], isUniform = false) {
    const outer = this.scope.length;
    this.scope.push(
      { text: 'a', type: valueType },
      { text: '(*p)', type: pointerType, isMutable: true, isLocal: true },
    );
    const body = `${this.block(1, { returns: type, returnsAnywhere: !isUniform, isUniform })}\nreturn ${this.value(type, 2)};`;
    this.scope.length = outer;
    if (!isUniform) this.functions.push({ name, type, valueType, pointerType });
    return `fn ${name}(a: ${valueType}, p: ptr<function, ${pointerType}>) -> ${type} {\n${body}\n}`;
  }
}

export function randomProgram(seed, { subgroups = false } = {}) {
  const generator = new Generator(seed, subgroups);
  const signature = () => range(3).map(() => generator.pick(...INTEGERS, 'Item'));
  const helpers = range(2).map((i) => generator.helper(`f${i}`, signature()));
  helpers.push(generator.helper('together', ['u32', 'u32', 'Item'], true));
  generator.scope.push({ text: 'index', type: 'u32' }, { text: 'id', type: 'vec3u' });
  const locals = [...INTEGERS, 'Item', 'f32'].map((type, i) => {
    generator.scope.push({ text: `m${i}`, type, isMutable: true, isLocal: true });
    return `var m${i} = ${generator.leaf(type)};`;
  });
  return `${subgroups ? 'enable subgroups; diagnostic(off, subgroup_uniformity);' : ''}${PRELUDE}
${helpers.join('\n')}
@compute @workgroup_size(${subgroups ? INVOCATIONS : `4, ${INVOCATIONS / 4}`})
fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) id: vec3u) {
lane = index;
group = id.x;
${locals.join('\n')}
${generator.block(2, { isUniform: true })}
${generator.block(1, { isUniform: true })}
${generator.scope.map(({ type, text }) => generator.observation(type, text)).join('\n')}
output.hashes[group * ${INVOCATIONS} + lane] = hash;
}`;
}
