// Checks a value against an everyday JSON schema without Ajv, which takes milliseconds to compile even a small one.
//
// It takes only schemas that Ajv compiles without an error or a warning, and it only ever confirms a match. Everything
// else goes to Ajv, so every message is Ajv's own.
import { type Check, type Compiler, DRAFT_7, KEYWORDS, type Schema, TYPES, allOf, demand, isSchemaObject } from './keywords';

const LOCAL_REFERENCE = /^#\/(definitions|\$defs)\/[\w.-]+$/;

/** Returns true if Ajv would find that the value matches. False means that only Ajv can tell. */
export function surelyMatches(schema: unknown, value: unknown): boolean {
  try {
    return compileRoot(schema)(value);
  } catch {
    return false;
  }
}

function compileRoot(root: unknown): Check {
  demand(isSchemaObject(root));
  const { $schema, definitions, $defs, ...rest } = root;
  demand($schema === undefined || (typeof $schema === 'string' && DRAFT_7.test($schema)));

  const named = new Map<string, unknown>();
  for (const [section, schemas = {}] of Object.entries({ definitions, $defs })) {
    demand(isSchemaObject(schemas));
    for (const name in schemas) named.set(`#/${section}/${name}`, schemas[name]);
  }

  const compiled = new Map<unknown, Check>();
  const compiler: Compiler = {
    compile: (schema, outerTypes = []) => compile(schema, outerTypes, compiler),
    reference(path) {
      demand(typeof path === 'string' && LOCAL_REFERENCE.test(path) && named.has(path));
      return (value) => compiled.get(path)!(value);
    },
  };
  for (const [path, schema] of named) {
    // Ajv cannot compile references that only lead to each other.
    demand(isSchemaObject(schema) && !('$ref' in schema));
    compiled.set(path, compiler.compile(schema));
  }
  return compiler.compile(rest);
}

/** `outerTypes` are the types that an enclosing schema gives to the same value, as around `allOf`. */
function compile(schema: unknown, outerTypes: string[], compiler: Compiler): Check {
  if (typeof schema === 'boolean') return () => schema;
  demand(isSchemaObject(schema));

  const ownTypes = typesOf(schema);
  demand(outerTypes.length === 0 || ownTypes.every((type) => outerTypes.includes(type)));
  const types = ownTypes.length > 0 ? ownTypes : outerTypes;
  const checks = ownTypes.length > 0 ? [typeCheck(ownTypes)] : [];

  for (const name in schema) {
    if (name === 'type' || name === 'nullable') continue;
    const keyword = KEYWORDS.get(name);
    demand(keyword !== undefined);
    // Ajv warns of a keyword whose type the schema does not declare.
    demand(keyword.types?.some((type) => types.includes(type)) ?? true);
    const check = keyword.compile(schema[name], { schema, types, compiler });
    if (check) checks.push(check);
  }
  return allOf(checks);
}

function typesOf(schema: Schema): string[] {
  const types: unknown[] = 'type' in schema ? [schema.type].flat() : [];
  demand(types.length > 0 || !('type' in schema || 'nullable' in schema));
  if ('nullable' in schema) {
    demand(schema.nullable === true);
    types.push('null');
  }
  demand(types.every((type): type is string => TYPES.has(type)));
  // Ajv warns of any other union.
  demand(types.length <= 1 || (types.length === 2 && (types[0] === 'null') !== (types[1] === 'null')));
  return types;
}

function typeCheck(types: string[]): Check {
  const [first, second] = types.map((type) => TYPES.get(type)) as [Check, Check?];
  return second ? (value) => first(value) || second(value) : first;
}
