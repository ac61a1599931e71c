// Builds the parts of a Postman collection. In every text, `{{api}}` is the test's server.

const events = ({ before, after }) =>
  Object.entries({ prerequest: before, test: after }).flatMap(([listen, text]) => (text ? [{ listen, script: { exec: text.split('\n') } }] : []));

export function request(name, route, { before, after, id, ...fields } = {}) {
  return { name, id, event: events({ before, after }), request: { method: 'GET', url: typeof route === 'string' ? `{{api}}${route}` : route, ...fields } };
}

export const folder = (name, item, scripts = {}) => ({ name, item, event: events(scripts) });

export function collection(item, { variable = [], ...scripts } = {}) {
  return { info: { name: 'Tested', schema: 'https://schema.getpostman.com/json/collection/v2.1.0/collection.json' }, item, variable, event: events(scripts) };
}

export const raw = (text, language) => ({ mode: 'raw', raw: text, options: language && { raw: { language } } });

/** Makes a test of each line, with the line as its name. Newman decides which of them pass. */
export const checks = (lines) => lines.trim().split('\n').map((line) => `pm.test(${JSON.stringify(line.trim())}, () => { ${line} });`).join('\n');

/** Makes a test whose name shows the value of each line, so that the values are compared. */
export const values = (lines) => lines.trim().split('\n')
  .map((line) => `try { pm.test(${JSON.stringify(line.trim())} + " = " + JSON.stringify(${line})); } catch (error) { pm.test(${JSON.stringify(line.trim())} + " throws"); }`).join('\n');
