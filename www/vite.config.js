import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { defineConfig } from "vite";

// Threads share memory, which browsers allow only on an isolated page.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** Tells the service worker what belongs to this build. */
const serviceWorker = {
  name: "service-worker",
  enforce: "post",
  generateBundle(_, bundle) {
    const files = ["./", "icon.svg", ...Object.keys(bundle).filter((name) => name !== "index.html")];
    const build = createHash("sha256").update(files.join()).digest("hex").slice(0, 12);
    const source = `const BUILD = "${build}";\nconst FILES = ${JSON.stringify(files)};\n${readFileSync("src/service-worker.js")}`;
    this.emitFile({ type: "asset", fileName: "service-worker.js", source });
  },
};

export default defineConfig({
  plugins: [serviceWorker],
  base: "./",
  server: { headers },
  preview: { headers },
  worker: { format: "es" },
  build: {
    target: "es2023",
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: { index: "index.html", hopscotch: "src/engine/hopscotch.ts" },
      preserveEntrySignatures: "allow-extension",
      output: { entryFileNames: ({ name }) => (name === "hopscotch" ? "hopscotch.js" : "assets/[name]-[hash].js") },
    },
  },
});
