"""usage: render-pages RENDERER FOLDER...   Prints a JSON array: for each folder, each page's name and what it renders as."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile

# Those that Material for MkDocs recommends, and nl2br, under which an added line end shows.
MATERIAL = """abbr admonition attr_list def_list footnotes md_in_html meta nl2br tables toc pymdownx.arithmatex pymdownx.betterem
    pymdownx.caret pymdownx.details pymdownx.highlight pymdownx.inlinehilite pymdownx.keys pymdownx.magiclink pymdownx.mark
    pymdownx.smartsymbols pymdownx.superfences pymdownx.tabbed pymdownx.tasklist pymdownx.tilde""".split()


def run(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def gfm(text):
    return run("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "footnotes", text=text)


def mkdocs(text):
    import markdown

    return markdown.markdown(text, extensions=MATERIAL, extension_configs={"pymdownx.highlight": {"use_pygments": False}})


def sphinx(folder, out):
    from sphinx.cmd.build import build_main

    settings = "extensions = ['myst_parser']; myst_enable_extensions = ['colon_fence', 'dollarmath']; highlight_language = 'none'"
    pathlib.Path(out, "conf.py").write_text(settings)
    if build_main(["-qW", "-c", out, "-b", "xml", str(folder), out]):
        sys.exit("Sphinx rejects the pages")
    return "*.xml"


def hugo(folder, out):
    run("hugo", "--panicOnWarning", "--noBuildLock", "--source", str(folder.parent), "--contentDir", folder.name, "--destination", out)
    return "**/*.html"


def each(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def render(renderer, folders):
    if renderer in ("gfm", "mkdocs"):
        return [{name: globals()[renderer](text) for name, text in each(it).items()} for it in folders]
    if renderer in ("sphinx", "hugo"):
        return [build(globals()[renderer], it) for it in folders]
    script = os.path.join(os.path.dirname(__file__), "render.mjs")
    pages = json.loads(run("node", script, renderer, text=json.dumps([each(it) for it in folders])))
    return [{name: gfm(text) for name, text in it.items()} for it in pages] if renderer.startswith("prettier") else pages


def build(site, folder):
    with tempfile.TemporaryDirectory() as out:
        paths = pathlib.Path(out).glob(site(folder, out))
        return {str(path.relative_to(out)): path.read_text().replace(str(folder), "") for path in paths}


print(json.dumps(render(sys.argv[1], [pathlib.Path(it).resolve() for it in sys.argv[2:]])))
