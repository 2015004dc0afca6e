import { defineConfig } from "vite";

// Threads share memory, which browsers allow only on an isolated page.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default defineConfig({
  base: "./",
  server: { headers },
  preview: { headers },
  worker: { format: "es" },
  build: {
    target: "es2023",
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: { index: "index.html", hopscotch: "src/engine/hopscotch.ts" },
      preserveEntrySignatures: "allow-extension",
      output: { entryFileNames: ({ name }) => (name === "hopscotch" ? "hopscotch.js" : "assets/[name]-[hash].js") },
    },
  },
});
