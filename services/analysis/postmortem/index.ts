export type { PostmortemScope } from './dossier.js';
export { postmortemOf } from './postmortem.js';
