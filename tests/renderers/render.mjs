// The renderers of render.py that run on Node. Reads the pages of each folder as JSON, and prints them rendered.
import fs from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(`${process.env.NODE_MODULES}/`);
const load = (name) => import(require.resolve(name));
const prettier = (proseWrap) => (name, text) => require("prettier").format(text, { filepath: name, proseWrap });

const renderers = {
  prettier: prettier("preserve"),
  "prettier-wrap": prettier("always"),
  async mdx(_, text) {
    const { createElement } = require("react");
    const page = await (await load("@mdx-js/mdx")).evaluate(text, require("react/jsx-runtime"));
    const Box = ({ title, children }) => createElement("div", { title }, children);
    return require("react-dom/server").renderToStaticMarkup(createElement(page.default, { components: { Box } }));
  },
  async docusaurus(name, text) {
    const utils = require("@docusaurus/utils");
    const hooks = { onBrokenMarkdownLinks: "ignore", onBrokenMarkdownImages: "ignore" };
    const markdownConfig = { format: "mdx", anchors: {}, mdx1Compat: { comments: false }, hooks };
    const { content } = await require("@docusaurus/mdx-loader/lib/utils.js").compileToJSX({
      filePath: `/${name}`,
      fileContent: text,
      frontMatter: {},
      compilerName: "client",
      options: { siteDir: "/", staticDirs: [], admonitions: true, markdownConfig },
    });
    return [utils.parseMarkdownContentTitle(text).contentTitle, utils.createExcerpt(text), content].join("\n");
  },
  async asciidoctor(_, text) {
    const { convert } = await load("@asciidoctor/core");
    return convert(text, { attributes: { showtitle: true } });
  },
};

const folders = JSON.parse(fs.readFileSync(0, "utf8"));
for (const pages of folders) {
  for (const name in pages) pages[name] = await renderers[process.argv[2]](name, pages[name]);
}
console.log(JSON.stringify(folders));
