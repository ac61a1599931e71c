// Postman's script API, built on Bruno's. An import puts the bundle of this folder into the collection, so nothing here
// may use more than Bruno's own script API.
// `api.json` holds the lists that the import needs too.
export { pruneBody } from './http/write-request';
export { fillRequest, run } from './run';
export { configure } from './settings';
export { copyColumns } from './variables/scopes';
