import type { Rule } from '../rule.js';
import { blind } from './blind.js';

export const RULES: readonly Rule[] = [blind];
