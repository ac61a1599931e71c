// The body of a Postman request.
import { asText, isObject, own } from '../values';
import { PropertyList, QueryParam, Row } from './list';

export const FORM = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

/** Maps the language of a raw body to the content type that Postman sends for it. */
export const RAW_TYPES: Record<string, string> = {
  text: 'text/plain',
  json: 'application/json',
  xml: 'application/xml',
  html: 'text/html',
  javascript: 'application/javascript',
};

export class RequestBody {
  mode?: string;
  raw?: unknown;
  urlencoded?: PropertyList;
  formdata?: PropertyList;
  graphql?: { query?: unknown; variables?: unknown; operationName?: unknown };
  options?: { raw?: { language?: string } };
  disabled?: boolean;

  constructor(given?: unknown) {
    this.update(given);
  }

  update(given: unknown): void {
    if (typeof given === 'string') return this.update({ mode: 'raw', raw: given });
    if (!isObject(given) || !given.mode) return;
    const { raw, urlencoded, formdata, graphql, options, disabled } = given;
    const mode = String(given.mode).toLowerCase();
    Object.assign(this, { mode, raw: mode === 'raw' ? raw || '' : raw, graphql, options, disabled });
    this.urlencoded = mode === 'urlencoded' ? new PropertyList(QueryParam, urlencoded) : undefined;
    this.formdata = mode === 'formdata' ? new PropertyList(Row, formdata) : undefined;
  }

  /** Returns the enabled fields of a form, or nothing for another kind of body. */
  fields(): Row[] | undefined {
    return (this.mode === 'urlencoded' || this.mode === 'formdata') ? new PropertyList(Row, this[this.mode]).enabled() : undefined;
  }

  isEmpty(): boolean {
    return this.mode === 'graphql' ? !this.graphql : !(this.fields()?.length ?? this.raw);
  }

  /** Returns a raw body as it is sent. Postman sends a value that is not text as JSON. */
  rawText(): string {
    return typeof this.raw === 'string' ? this.raw : (JSON.stringify(this.raw) ?? '');
  }

  /** Returns the content type that Postman sends if the request has no such header. */
  impliedType(): string {
    if (this.mode === 'urlencoded') return FORM;
    if (this.mode === 'formdata') return MULTIPART;
    return own(RAW_TYPES, this.mode === 'graphql' ? 'json' : asText(this.options?.raw?.language)) ?? 'text/plain';
  }

  toString(): string {
    return asText(this.mode === 'urlencoded' ? this.urlencoded : this.mode === 'raw' ? this.raw : '');
  }

  toJSON(): object {
    return JSON.parse(JSON.stringify({ ...this }));
  }
}
