// Makes Bruno's Ajv 8 judge a schema as Postman's Ajv 6 does.
import type Ajv from 'ajv';
import type { ErrorObject, Options } from 'ajv';
import { requireFromBruno } from '../bruno';
import { isObject, once } from '../values';

/** Ajv 6 knows only these formats, and refuses a schema with any other. */
const FORMATS = [
  'date', 'time', 'date-time', 'uri', 'uri-reference', 'uri-template', 'url', 'email', 'hostname', 'ipv4', 'ipv6', 'regex', 'uuid',
  'json-pointer', 'json-pointer-uri-fragment', 'relative-json-pointer',
];

export type OldOptions = Options & { unknownFormats?: unknown; nullable?: boolean; jsonPointers?: boolean; format?: unknown };

/** Ajv 6 passes over `nullable`, and Ajv 8 always obeys it. */
function withoutNullable(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withoutNullable);
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, value]) => key !== 'nullable' || typeof value !== 'boolean');
  return Object.fromEntries(kept.map(([key, value]) => [key, key === 'const' || key === 'enum' ? value : withoutNullable(value)]));
}

const oldError = (error: ErrorObject) => ({ ...error, dataPath: error.instancePath, message: error.message?.replace(/^must/, 'should') });

function newOptions({ unknownFormats, format, jsonPointers, ...options }: OldOptions): Options {
  const warn = (message: unknown) => {
    const name = /^unknown format "(.*?)"/.exec(String(message))?.[1];
    const isAllowed = unknownFormats === 'ignore' || (Array.isArray(unknownFormats) && unknownFormats.includes(name));
    if (name !== undefined && !isAllowed) throw new Error(`unknown format "${name}" is used in the schema`);
  };
  const logger = { log: () => {}, warn, error: () => {} };
  const old = { strict: false, unicodeRegExp: false, ignoreKeywordsWithRef: true, jsPropertySyntax: !jsonPointers };
  return { ...old, validateFormats: format !== false, ...options, schemaId: '$id', logger };
}

export const oldAjv = once(() => {
  const NewAjv = requireFromBruno<typeof Ajv>('ajv');
  const addFormats = requireFromBruno<(ajv: Ajv, options: object) => void>('ajv-formats');

  return function OldAjv(options: OldOptions = {}): Ajv {
    const ajv = new NewAjv(newOptions(options));
    addFormats(ajv, { mode: options.format === 'full' ? 'full' : 'fast', formats: FORMATS });
    ajv.removeKeyword('id');
    const adapted = new WeakMap<object, unknown>();
    const adapt = <T>(schema: T): T => {
      if (!isObject(schema) || options.nullable) return schema;
      // Ajv tells a schema that it has met before by its identity.
      if (!adapted.has(schema)) adapted.set(schema, withoutNullable(schema));
      return adapted.get(schema) as T;
    };
    const { compile, addSchema } = NewAjv.prototype;
    return Object.assign(ajv, {
      addSchema: (schema: object, ...rest: []) => addSchema.call(ajv, adapt(schema), ...rest),
      compile(schema: object) {
        const validate = compile.call(ajv, adapt(schema));
        const check = (data: unknown) => {
          const isValid = validate(data);
          Object.assign(check, { errors: validate.errors?.map(oldError) ?? null });
          return isValid;
        };
        return Object.assign(check, { schema });
      },
    });
  };
});
