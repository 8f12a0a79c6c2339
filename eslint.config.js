// Source is linted with its types; tests, which the type checker leaves out, without them.
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'target', 'test-results'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['web/**/*.ts', 'scripts/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
);
