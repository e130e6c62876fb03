import { defineConfig } from 'vitest/config';

// Apart from `npm test`, since these install from the registry.
export default defineConfig({
  test: { include: ['test/install/*.check.ts'], testTimeout: 300_000, hookTimeout: 600_000 },
});
