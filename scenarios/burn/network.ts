// Turns the reactions listed in rates.wgsl into straight-line code for their fluxes and their Jacobian.

/** In the original report's order; p marks a positive ion and m a negative one. */
export const SPECIES = ['E', 'Hp', 'H', 'Hm', 'Dp', 'D', 'H2p', 'Dm', 'H2', 'HDp', 'HD', 'HEpp', 'HEp', 'HE'];

/** A sum with whole-number weights. */
type Combination = Record<string, number>;

/**
 * What the solver integrates, besides the energy. Charge exchange leaves POSITIVE_CHARGE alone, and isotope exchange
 * leaves MOLECULES alone, so those fast reactions drop out of their equations before any rounding.
 */
const UNKNOWNS: Record<string, Combination> = {
  ...Object.fromEntries(['HEpp', 'HEp', 'HDp', 'Dm', 'Hm', 'H2p', 'Dp', 'HD'].map((name) => [name, { [name]: 1 }])),
  POSITIVE_CHARGE: { Hp: 1, H2p: 1, Dp: 1, HDp: 1, HEp: 1, HEpp: 2 },
  MOLECULES: { H2: 1, H2p: 1, HD: 1, HDp: 1 },
};

/** The other species, from the unknowns and the conserved totals of hydrogen (1), deuterium, helium and charge. */
const DERIVED: Record<string, { total?: string; terms: Combination }> = {
  E: { terms: { POSITIVE_CHARGE: 1, Hm: -1, Dm: -1 } },
  Hp: { terms: { POSITIVE_CHARGE: 1, H2p: -1, Dp: -1, HDp: -1, HEp: -1, HEpp: -2 } },
  H2: { terms: { MOLECULES: 1, H2p: -1, HD: -1, HDp: -1 } },
  H: {
    total: '1',
    terms: { MOLECULES: -2, POSITIVE_CHARGE: -1, Hm: -1, HD: 1, H2p: 1, Dp: 1, HDp: 2, HEp: 1, HEpp: 2 },
  },
  D: { total: 'DEUTERIUM', terms: { HD: -1, Dp: -1, Dm: -1, HDp: -1 } },
  HE: { total: 'HELIUM', terms: { HEp: -1, HEpp: -1 } },
};

/** The heat of a reaction in eV. A share of what is released is radiated away. */
const HEAT: Record<string, number> = {
  'Hm + H -> H2 + E': 3.53,
  'H2p + H -> H2 + Hp': 1.83,
  'H + H + H -> H2 + H': 4.48,
  'H + H + H2 -> H2 + H2': 4.48,
  'H2 + E -> H + H + E': -4.48,
  'H2 + H -> H + H + H': -4.48,
  'H2 + H2 -> H2 + H + H': -4.48,
};

interface Reaction {
  rate: string;
  reactants: string[];
  heatEv: number;
  /** What one reaction adds to a combination of species. */
  gain(combination: Combination): number;
}

const names = Object.keys(UNKNOWNS);
const rows = Object.values(UNKNOWNS);
export const UNKNOWN_COUNT = names.length + 1;

const termsOf = (species: string): Combination => DERIVED[species]?.terms ?? { [species]: 1 };

function weightedSum(terms: [weight: number, value: string][]): string {
  const parts = terms
    .filter(([weight]) => weight !== 0)
    .map(
      ([weight, value]) =>
        `${weight < 0 ? '-' : '+'} ${Math.abs(weight) === 1 ? '' : `${Math.abs(weight)} * `}${value}`,
    );
  return parts.join(' ').replace(/^\+ /, '') || '0.0';
}

function readReactions(rates: string): Reaction[] {
  return Array.from(rates.matchAll(/\/\/ ((.+) -> (.+))\s+(k\[\d+\]) =/g), ([, equation, left, right, rate]) => {
    const [reactants, products] = [left.split(' + '), right.split(' + ')];
    const count = (side: string[], weights: Combination): number =>
      side.reduce((sum, species) => sum + (weights[species] ?? 0), 0);
    const gain = (weights: Combination): number => count(products, weights) - count(reactants, weights);
    return { rate, reactants, heatEv: HEAT[equation] ?? 0, gain };
  });
}

const product = (rate: string, reactants: string[]): string =>
  [rate, ...reactants.map((species) => `y[${species}]`)].join(' * ');

function abundanceLines(): string[] {
  return SPECIES.map((species) => {
    const terms = Object.entries(termsOf(species)).map(([name, weight]): [number, string] => [
      weight,
      `z[${names.indexOf(name)}]`,
    ]);
    return `y[${species}] = max(${DERIVED[species]?.total ?? 0} + (${weightedSum(terms)}), FLOOR);`;
  });
}

function changeLines(reactions: Reaction[]): string[] {
  const overFluxes = (weight: (reaction: Reaction) => number): string =>
    weightedSum(reactions.map((reaction, index) => [weight(reaction), `flux${index}`]));
  // The energy unknown leaves out the 4.48 eV of each molecule, so fast formation and dissociation drop out of it.
  const heat = overFluxes(({ heatEv, gain }) => heatEv - 4.48 * gain(UNKNOWNS.MOLECULES));
  const released = overFluxes(({ heatEv }) => Math.max(heatEv, 0));
  return [
    ...reactions.map(({ rate, reactants }, index) => `let flux${index} = ${product(rate, reactants)};`),
    ...rows.map((weights, row) => `change[${row}] = ${overFluxes(({ gain }) => gain(weights))};`),
    `change[ENERGY] = KELVIN_PER_EV * ((${heat}) - radiated * (${released}));`,
  ];
}

/** Fills `matrix` with minus the Jacobian at a fixed temperature. The energy's weak part in it is left out. */
function jacobianLines(reactions: Reaction[]): string[] {
  const partials = reactions.flatMap(({ rate, reactants, gain }) =>
    reactants.map((species, slot) => {
      const others = reactants.filter((_, other) => other !== slot);
      return { species, gain, value: product(rate, others) };
    }),
  );
  const lines = partials.map(({ value }, index) => `let partial${index} = ${value};`);
  lines.push('for (var entry = 0; entry < UNKNOWNS * UNKNOWNS; entry++) { matrix[entry] = 0; }');
  for (const [row, weights] of rows.entries()) {
    const involved = SPECIES.filter((name) => partials.some(({ species, gain }) => species === name && gain(weights)));
    for (const name of involved) {
      const sum = weightedSum(
        partials.map(({ species, gain }, index) => [species === name ? gain(weights) : 0, `partial${index}`]),
      );
      lines.push(`let row${row}By${name} = ${sum};`);
    }
    for (const [column, unknown] of names.entries()) {
      const sum = weightedSum(involved.map((name) => [-(termsOf(name)[unknown] ?? 0), `row${row}By${name}`]));
      lines.push(`matrix[${row * UNKNOWN_COUNT + column}] = ${sum};`);
    }
  }
  return lines;
}

/** The functions and indices that solver.wgsl needs, for the text of rates.wgsl. */
export function generateNetwork(rates: string): string {
  const reactions = readReactions(rates);
  const constants = {
    ...Object.fromEntries(SPECIES.map((name, index) => [name, index])),
    SPECIES: SPECIES.length,
    REACTIONS: reactions.length,
    UNKNOWNS: UNKNOWN_COUNT,
    POSITIVE_CHARGE: names.indexOf('POSITIVE_CHARGE'),
    MOLECULES: names.indexOf('MOLECULES'),
  };
  const define = (signature: string, lines: string[]): string => `fn ${signature} {\n  ${lines.join('\n  ')}\n}`;
  return [
    ...Object.entries(constants).map(([name, value]) => `const ${name} = ${value};`),
    define('findAbundances()', abundanceLines()),
    define('react(radiated: f32)', changeLines(reactions)),
    define('differentiateReactions()', jacobianLines(reactions)),
  ].join('\n');
}
