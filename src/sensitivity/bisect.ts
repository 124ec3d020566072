// Finds the few items that matter most, when only groups of them can be measured and each measurement costs runs.

/** Once one is found, those below this fraction of it are not worth looking for. */
const NEGLIGIBLE = 0.05;

interface Group<Item> {
  items: readonly Item[];
  effect: number;
}

/** Halves the most promising group down to one item, keeping the other halves for later. Largest effect first. */
export async function mostEffective<Item>(
  items: readonly Item[],
  count: number,
  measure: (items: readonly Item[]) => Promise<number>,
): Promise<{ item: Item; effect: number }[]> {
  const measured = async (part: readonly Item[]): Promise<Group<Item>> => ({
    items: part,
    effect: await measure(part),
  });
  const split = async (all: readonly Item[]): Promise<Group<Item>[]> =>
    (await Promise.all([all.slice(0, all.length >> 1), all.slice(all.length >> 1)].map(measured))).sort(byEffect);
  if (items.length === 0 || count === 0) return [];

  const found: Group<Item>[] = [];
  const groups = items.length === 1 ? [await measured(items)] : await split(items);
  const matters = ({ effect }: Group<Item>): boolean => effect > NEGLIGIBLE * (found[0]?.effect ?? 0);
  while (found.length < count && groups.length > 0 && matters(groups[0])) {
    let [group] = groups.splice(0, 1);
    while (group.items.length > 1 && matters(group)) {
      const [better, worse] = await split(group.items);
      groups.push(worse);
      group = better;
    }
    if (matters(group)) found.push(group);
    for (const list of [found, groups]) list.sort(byEffect);
  }
  return found.filter(matters).map(({ items: [item], effect }) => ({ item, effect }));
}

function byEffect(a: Group<unknown>, b: Group<unknown>): number {
  return b.effect - a.effect;
}
