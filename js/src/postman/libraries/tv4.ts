// tv4, whose added schemas last for the whole run as they do in Postman.
import { bru, requireFromBruno } from '../bruno';
import { execution, perExecution } from '../script/execution';
import { RESERVED_PREFIX } from '../variables/names';
import { isObject, once } from '../values';

const VARIABLE = `${RESERVED_PREFIX}schemas`;

type Tv4 = Record<'addSchema' | 'dropSchemas', (...given: unknown[]) => unknown>;

export const tv4 = once((): Tv4 => {
  const library = requireFromBruno<Tv4>('tv4');
  /** Maps each schema's address to the JSON of the arguments with which it was added. */
  const added = new Map<string, string>(JSON.parse(String(bru.getAllVars()[VARIABLE] ?? '[]')));
  for (const given of added.values()) library.addSchema(...JSON.parse(given));
  const saveAtEnd = perExecution(() => execution.atEnd(() => bru.setVar(VARIABLE, JSON.stringify([...added]))));

  return Object.assign(Object.create(library), {
    addSchema(...given: unknown[]) {
      if (execution.isReplay) return undefined;
      const [address, json] = [String(isObject(given[0]) ? given[0].id : given[0]), JSON.stringify(given)];
      if (added.get(address) !== json) saveAtEnd();
      added.set(address, json);
      return library.addSchema(...given);
    },
    dropSchemas() {
      if (execution.isReplay) return;
      added.clear();
      saveAtEnd();
      library.dropSchemas();
    },
  });
});
