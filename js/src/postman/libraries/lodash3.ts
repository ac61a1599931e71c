// Postman's global `_` is lodash 3. This adds to Bruno's lodash 4 what was renamed or split since.
import { requireFromBruno } from '../bruno';
import { override, without } from '../script/overrides';
import { type Callback, once } from '../values';

type Lodash = Record<string, Callback> & { runInContext(): Lodash };

/** Maps each name in lodash 3 to the name in lodash 4. */
const RENAMED = {
  all: 'every', any: 'some', backflow: 'flowRight', callback: 'iteratee', collect: 'map', compose: 'flowRight', contains: 'includes', detect: 'find',
  findWhere: 'find', foldl: 'reduce', foldr: 'reduceRight', include: 'includes', indexBy: 'keyBy', inject: 'reduce',
  invoke: 'invokeMap', methods: 'functionsIn', padLeft: 'padStart', padRight: 'padEnd', pairs: 'toPairs', pluck: 'map', rest: 'tail',
  restParam: 'rest', select: 'filter', sortByAll: 'sortBy', sortByOrder: 'orderBy', trimLeft: 'trimStart', trimRight: 'trimEnd',
  modArgs: 'overArgs', where: 'filter',
};

/** With a second argument, each of these functions of lodash 3 does what another function does in lodash 4. */
const WITH_SECOND_ARGUMENT = { max: 'maxBy', min: 'minBy', sum: 'sumBy', sample: 'sampleSize', flatten: 'flattenDeep', clone: 'cloneDeep' };

/** These functions of lodash 4 are not in lodash 3, where a script that calls one fails. */
const ONLY_IN_FOUR = `assignIn assignInWith assignWith castArray clamp cloneDeepWith cloneWith concat cond conforms conformsTo defaultTo
  differenceBy differenceWith divide entries entriesIn extendWith flatMap flatMapDeep flatMapDepth flattenDepth flip fromPairs functionsIn
  hasIn intersectionBy intersectionWith invertBy invokeMap isArrayBuffer isArrayLike isArrayLikeObject isBuffer isEqualWith isInteger
  isLength isMap isMatchWith isNil isObjectLike isSafeInteger isSet isSymbol isWeakMap isWeakSet join keyBy lowerCase lowerFirst maxBy mean
  meanBy mergeWith minBy multiply nth nthArg omitBy orderBy over overArgs overEvery overSome padEnd padStart pickBy pullAll pullAllBy
  pullAllWith rangeRight replace reverse sampleSize setWith sortedIndexBy sortedIndexOf sortedLastIndexBy sortedLastIndexOf sortedUniq
  sortedUniqBy split stubArray stubFalse stubObject stubString stubTrue subtract sumBy toFinite toInteger toLength toLower toNumber toPairs
  toPairsIn toPath toSafeInteger toString toUpper trimEnd trimStart truncate unary unionBy unionWith uniqBy uniqWith unset update updateWith
  upperCase upperFirst xorBy xorWith zipObjectDeep`.split(/\s+/);

/** A chain of lodash 3 has these, because they are methods of arrays and strings. */
const IN_CHAINS = ['concat', 'join', 'replace', 'reverse', 'split', 'toString'];

/** In lodash 3, a third argument to these is the function's `this`, or the value that the named field must have. */
const WITH_THIRD_ARGUMENT = `all any collect countBy detect each every filter find findIndex findKey findLast findLastIndex forEach forIn forOwn
  groupBy indexBy map mapValues partition reject remove select some`.split(/\s+/);

function withThirdArgument(method: Callback): Callback {
  return (list, rule, third) => {
    if (third === undefined || typeof rule === 'number') return method(list, rule);
    return method(list, typeof rule === 'function' ? rule.bind(third) : typeof rule === 'string' ? [rule, third] : rule);
  };
}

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
  const endsChain = /^(all|any|callback|contains|detect|findWhere|fold.|include|inject|max|min|sum|sample|clone|pad.*|tr.*|capitalize)$/;
  for (const [name, method] of Object.entries(methods)) three.mixin!({ [name]: method }, { chain: !endsChain.test(name) });
  for (const name of WITH_THIRD_ARGUMENT) three[name] = withThirdArgument(three[name]!);
  for (const name of ONLY_IN_FOUR) {
    delete three[name];
    if (!IN_CHAINS.includes(name)) Reflect.deleteProperty(three.prototype!, name);
  }
  return Object.assign(three, { VERSION: '3.10.1' });
});
