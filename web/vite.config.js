import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// One script and one style sheet with everything inlined, so that an export can be one file.
// Only what needs a server may be imported lazily: the SQL editor.
export default defineConfig({
  base: "./",
  plugins: [react()],
  build: {
    outDir: "../src/lineal/web",
    emptyOutDir: true,
    assetsInlineLimit: 200_000,
    chunkSizeWarningLimit: 1_500,
    cssCodeSplit: false,
    modulePreload: false,
    rolldownOptions: {
      // jsPDF loads these only to convert HTML and SVG, which the app never asks of it.
      external: ["canvg", "dompurify", "html2canvas"],
      // React Server Components' "use client" means nothing here.
      onwarn: (warning, warn) => warning.code !== "MODULE_LEVEL_DIRECTIVE" && warn(warning),
    },
  },
  server: { proxy: { "/api": "http://127.0.0.1:5000" } },
});
