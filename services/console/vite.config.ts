import { defineConfig } from 'vite';

export default defineConfig({
  // Relative addresses, so that the console also works under a proxy's path prefix.
  base: './',
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    license: { fileName: 'third-party-licenses.txt' },
  },
});
