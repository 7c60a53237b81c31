// The page becomes four files with fixed names, which src/server/page.cc embeds.
import { defineConfig } from "vite";

export default defineConfig({
  build: {
    assetsInlineLimit: Infinity,
    chunkSizeWarningLimit: 2000,
    cssCodeSplit: false,
    modulePreload: false,
    license: { fileName: "licenses.txt" },
    rolldownOptions: {
      output: { entryFileNames: "editor.js", assetFileNames: "editor[extname]" },
      checks: { moduleLevelDirective: false },
    },
  },
  plugins: [
    {
      name: "token",
      // The server refuses every request without its token, and fills this in.
      transformIndexHtml: {
        order: "post",
        handler: (html) => html.replaceAll(/"(\/editor\.\w+)"/g, '"$1?token={token}"'),
      },
    },
  ],
});
