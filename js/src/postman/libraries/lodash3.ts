// Postman's global `_` is lodash 3. This adds to Bruno's lodash 4 what was renamed or split since.
import { requireFromBruno } from '../bruno';
import { override, without } from '../script/overrides';
import { type Callback, once } from '../values';

type Lodash = Record<string, Callback> & { runInContext(): Lodash };

/** Maps each name in lodash 3 to the name in lodash 4. */
const RENAMED = {
  all: 'every', any: 'some', backflow: 'flowRight', collect: 'map', compose: 'flowRight', contains: 'includes', detect: 'find',
  findWhere: 'find', foldl: 'reduce', foldr: 'reduceRight', include: 'includes', indexBy: 'keyBy', inject: 'reduce',
  invoke: 'invokeMap', methods: 'functionsIn', padLeft: 'padStart', padRight: 'padEnd', pairs: 'toPairs', pluck: 'map', rest: 'tail',
  restParam: 'rest', select: 'filter', sortByAll: 'sortBy', sortByOrder: 'orderBy', trimLeft: 'trimStart', trimRight: 'trimEnd',
  where: 'filter',
};

/** With a second argument, each of these functions of lodash 3 does what another function does in lodash 4. */
const WITH_SECOND_ARGUMENT = { max: 'maxBy', min: 'minBy', sum: 'sumBy', sample: 'sampleSize', flatten: 'flattenDeep', clone: 'cloneDeep' };

/** As lodash starts it reads the global `_`, which would load it again. */
function withoutGlobal<T>(load: () => T): T {
  const undo = override(globalThis, without(['_']));
  try {
    return load();
  } finally {
    undo();
  }
}

export const lodash4 = () => withoutGlobal(() => requireFromBruno<Lodash>('lodash'));

export const lodash3 = once(() => {
  const four = lodash4();
  const call = (name: string, ...given: unknown[]) => four[name]!(...given);
  const methods: Record<string, Callback> = {};
  for (const [old, name] of Object.entries(RENAMED)) methods[old] = four[name]!;
  for (const [old, name] of Object.entries(WITH_SECOND_ARGUMENT)) {
    // A third argument means that the function was given to `map` or its like.
    methods[old] = (value, second, third) => (second && third === undefined ? call(name, value, second) : call(old, value));
  }
  for (const name of ['pick', 'omit']) methods[name] = (value, ...rest) => call(typeof rest[0] === 'function' ? `${name}By` : name, value, ...rest);
  methods.uniq = methods.unique = (list, ...rest) => call('uniqBy', list, rest.find((given) => !['boolean', 'number'].includes(typeof given) && !Array.isArray(given)));
  methods.zipObject = methods.object = (keys, values) => (values ? call('zipObject', keys, values) : call('fromPairs', keys));
  methods.trunc = (text, options) => call('truncate', text, typeof options === 'number' ? { length: options } : options);
  methods.capitalize = four.upperFirst!;

  // A copy is changed, because `require("lodash")` gives lodash 4 in Postman too.
  const three = withoutGlobal(() => four.runInContext());
  const endsChain = /^(all|any|contains|detect|findWhere|fold.|include|inject|max|min|sum|sample|clone|pad.*|tr.*|capitalize)$/;
  for (const [name, method] of Object.entries(methods)) three.mixin!({ [name]: method }, { chain: !endsChain.test(name) });
  return Object.assign(three, { VERSION: '3.10.1' });
});
