// Sets up Ajv for the `jsonSchema` assertion, and spares every instance the compiling of the meta-schema.
import type Ajv from 'ajv';
import { library } from '../libraries';
import { DRAFT_7, isSchemaObject } from './keywords';

/** Makes an instance with Bruno's options and formats. */
export function newAjv(options?: object): Ajv {
  const ajv = new (library<typeof Ajv>('ajv'))({ allErrors: true, ...options });
  library<(ajv: Ajv) => void>('ajv-formats')(ajv);
  return ajv;
}

/**
 * Has one instance check the schemas of all others. Each would otherwise compile the meta-schema for itself, which
 * takes ten times as long as compiling an ordinary schema.
 */
export function shareMetaSchema(Class: typeof Ajv): void {
  const { validateSchema } = Class.prototype;
  const shared = new Class();
  const isValid = (schema: object) => validateSchema.call(shared, schema) === true;
  // The meta-schema is compiled now, so that a worker which preloads Ajv keeps the result.
  isValid({});

  Class.prototype.validateSchema = function (schema, throwOrLog) {
    if (isSchemaObject(schema) && usesDraft7(this, schema) && isValid(schema)) {
      this.errors = null;
      return true;
    }
    // The instance words its own errors, because its options decide how many there are.
    return validateSchema.call(this, schema, throwOrLog);
  };
}

function usesDraft7(ajv: Ajv, schema: { $schema?: unknown }): boolean {
  const metaSchema = schema.$schema ?? ajv.opts.defaultMeta;
  if (ajv.opts.meta !== true) return false;
  return metaSchema === undefined || (typeof metaSchema === 'string' && DRAFT_7.test(metaSchema));
}
