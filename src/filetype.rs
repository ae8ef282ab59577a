//! The one table of kinds of file: what a name says of a file's comments, keys and language.
//!
//! The name alone decides, so that an edit never changes how a file is read.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::Str;

#[derive(Debug, Clone, Copy)]
pub struct FileType {
    pub role: Role,
    pub layout: Layout,
    /// The first is the one that is written. HTML comments are read in every file as well, since
    /// doc comments and templates hold Markdown and HTML.
    pub comments: &'static [CommentStyle],
    pub keys: Option<KeyFormat>,
    pub language: Option<Language>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Prose, for people or for agents.
    Document,
    /// Code, settings, data, and whatever is not known.
    Source,
    /// Media, archives and compiled files, which are not worth opening.
    Binary,
}

/// What decides where a comment can go without changing the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Markdown,
    Mdx,
    Html,
    Plain,
    Rst,
    AsciiDoc,
    Org,
    Tex,
    Code,
    /// Markers are read in any common comment, and none is written: it might break the file.
    Unknown,
}

/// Which parser `--key` uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyFormat {
    Json,
    Json5,
    Toml,
    Yaml,
    /// Files such as `.eslintrc`, whose tools accept both.
    JsonOrYaml,
    Ini,
    /// INI as Python's `configparser` reads it.
    PythonIni,
    Env,
    Properties,
    Xml,
    FrontMatter,
}

/// Which grammar `--symbol` uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
    C,
    Cpp,
    CSharp,
    Kotlin,
    Php,
    Ruby,
    Hcl,
}

/// How a comment is written. One with no `close` runs to the end of its line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CommentStyle {
    pub open: &'static str,
    pub close: &'static str,
}

const fn style(open: &'static str, close: &'static str) -> CommentStyle {
    CommentStyle { open, close }
}

pub const HTML: CommentStyle = style("<!--", "-->");
const JSX: CommentStyle = style("{/*", "*/}");
const LINK: CommentStyle = style("[//]: # (", ")");
const STARS: CommentStyle = style("/*", "*/");
const JINJA: CommentStyle = style("{#", "#}");
const SLASHES: CommentStyle = style("//", "");
const HASH: CommentStyle = style("#", "");
const DASHES: CommentStyle = style("--", "");
const SEMICOLON: CommentStyle = style(";", "");
const PERCENT: CommentStyle = style("%", "");
const DOTS: CommentStyle = style("..", "");

const fn source(layout: Layout, comments: &'static [CommentStyle]) -> FileType {
    FileType {
        role: Role::Source,
        layout,
        comments,
        keys: None,
        language: None,
    }
}

const fn code(comments: &'static [CommentStyle]) -> FileType {
    source(Layout::Code, comments)
}

const fn document(layout: Layout, comments: &'static [CommentStyle]) -> FileType {
    source(layout, comments).role(Role::Document)
}

const ANY: &[CommentStyle] = &[HASH, SLASHES, STARS, DASHES, SEMICOLON, PERCENT];
const MARKUP: FileType = source(Layout::Html, &[HTML, STARS, SLASHES, JINJA]);
const BRACES: FileType = code(&[SLASHES, STARS]);
const REACT: FileType = code(&[SLASHES, JSX, STARS]);
const SCRIPT: FileType = code(&[HASH]);
const DATA: FileType = source(Layout::Unknown, &[SLASHES, STARS]);

/// A name that starts with a dot is an extension too.
#[rustfmt::skip]
const TABLE: &[(FileType, &str)] = {
    use {KeyFormat::*, Language::*, Layout::*};
    &[
        (document(Markdown, &[HTML, JSX, LINK]).keys(FrontMatter), ".md .markdown .mdc .mkd .mdown .qmd .rmd"),
        (document(Markdown, &[HTML, HASH]), ".cursorrules .windsurfrules .clinerules .roorules .goosehints"),
        (document(Mdx, &[JSX, style("{ /*", "*/ }"), LINK]).keys(FrontMatter), ".mdx"),
        (document(Plain, &[HTML, HASH, DOTS, SLASHES]), ".txt .text readme license changelog notice"),
        (document(Rst, &[DOTS]), ".rst"),
        (document(AsciiDoc, &[SLASHES]), ".adoc .asciidoc"),
        (document(Org, &[HASH]), ".org"),
        (document(Tex, &[PERCENT]), ".tex"),
        (MARKUP.role(Role::Document), ".html .htm .xhtml"),

        (DATA.keys(Json), ".json .jsonld .geojson .webmanifest .ipynb .avsc .sarif .babelrc .swcrc .jshintrc \
            .nycrc .bowerrc .firebaserc .watchmanconfig composer.lock pipfile.lock flake.lock deno.lock bun.lock \
            package.resolved"),
        (BRACES.keys(Json), ".jsonc .code-workspace"),
        (BRACES.keys(Json5), ".json5"),
        (code(ANY).keys(JsonOrYaml), ".eslintrc .prettierrc .stylelintrc .releaserc .lintstagedrc .commitlintrc \
            .markdownlintrc"),
        (SCRIPT.keys(Toml), ".toml pipfile cargo.lock poetry.lock uv.lock pdm.lock gopkg.lock"),
        (SCRIPT.keys(Yaml), ".yaml .yml .cff .clang-format .clang-tidy .clangd .yamllint .condarc .gemrc \
            pubspec.lock podfile.lock chart.lock pixi.lock"),
        (code(&[SEMICOLON, HASH]).keys(Ini), ".ini"),
        (code(&[HASH, SEMICOLON]).keys(Ini), ".cnf .service .socket .timer .desktop .editorconfig .npmrc \
            .gitconfig .gitmodules .lfsconfig"),
        (code(&[SEMICOLON, HASH]).keys(PythonIni), "tox.ini pytest.ini mypy.ini .mypy.ini alembic.ini"),
        (code(&[HASH, SEMICOLON]).keys(PythonIni), ".cfg .flake8 .pylintrc pylintrc .coveragerc .pypirc pip.conf"),
        (SCRIPT.keys(Env), ".env env .envrc .flaskenv os-release"),
        (SCRIPT.keys(Properties), ".properties .tool-versions .sdkmanrc"),
        (MARKUP.keys(Xml), ".xml .csproj .fsproj .vbproj .vcxproj .props .targets .nuspec .pom .plist .resx .xsd \
            .wsdl .svg .xaml .wxs app.config web.config packages.config nuget.config"),

        (BRACES.language(Rust), ".rs"),
        (SCRIPT.language(Python), ".py .pyi .pyw"),
        (BRACES.language(JavaScript), ".js .mjs .cjs"),
        (REACT.language(JavaScript), ".jsx"),
        (BRACES.language(TypeScript), ".ts .mts .cts"),
        (REACT.language(Tsx), ".tsx"),
        (BRACES.language(Go), ".go"),
        (BRACES.language(Java), ".java"),
        (BRACES.language(C), ".c"),
        // A `.h` may be either, and the grammar of C++ reads nearly all of C.
        (BRACES.language(Cpp), ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++"),
        (BRACES.language(CSharp), ".cs"),
        (BRACES.language(Kotlin), ".kt .kts"),
        (code(&[SLASHES, STARS, HASH]).language(Php), ".php"),
        (SCRIPT.language(Ruby), ".rb .rake .gemspec gemfile rakefile"),
        (code(&[HASH, SLASHES, STARS]).language(Hcl), ".tf .tfvars .hcl"),

        (BRACES, ".scala .swift .dart .zig .proto .gradle .groovy .jenkinsfile jenkinsfile .scss .less .typ .fs"),
        (SCRIPT, ".sh .bash .zsh .fish .ps1 .pl .r .jl .ex .exs .nix .conf .mk .cmake .bzl .graphql .spec \
            .dockerfile dockerfile .makefile makefile"),
        (MARKUP, ".vue .svelte"),
        (source(Tex, &[PERCENT]), ".sty .cls"),
        (code(&[SEMICOLON, HASH]), ".el .lisp .clj .scm .asm"),
        (code(&[DASHES, STARS]), ".sql .lua .hs .elm .cabal"),
        (code(&[STARS]), ".css"),
        (code(&[style("(*", "*)")]), ".ml .mli"),
        (code(&[JINJA, HASH]), ".j2 .jinja"),
        (code(&[PERCENT]), ".erl"),
        (code(&[style("::", "")]), ".bat .cmd"),
        (code(&[style("\"", "")]), ".vim"),
        (code(&[style(".\\\"", "")]), ".1 .5 .7 .8 .man"),
        (DATA, ".csv .tsv .jsonl .ndjson"),

        (source(Unknown, ANY).role(Role::Binary), ".png .jpg .jpeg .gif .webp .avif .heic .bmp .ico .icns .tif .tiff \
            .psd .mp3 .mp4 .m4a .mov .avi .mkv .webm .wav .flac .ogg .ttf .otf .woff .woff2 .eot .pdf .doc .docx \
            .xls .xlsx .ppt .pptx .odt .zip .gz .tgz .bz2 .xz .zst .7z .rar .tar .jar .war .whl .deb .rpm .dmg \
            .iso .exe .dll .so .dylib .a .o .class .pyc .wasm .bin .sqlite .parquet .npy .npz .pkl .pt .onnx \
            .safetensors .gguf .h5 .glb .fbx .blend"),
    ]
};

/// `config.yml.example` has the keys of `config.yml`.
const TEMPLATES: [&str; 10] = [
    "example", "sample", "template", "tmpl", "tpl", "dist", "default", "defaults", "in", "local",
];

static BY_NAME: LazyLock<HashMap<&str, FileType>> = LazyLock::new(|| {
    let rows = TABLE.iter();
    rows.flat_map(|(kind, names)| names.split(' ').map(|name| (name, *kind)))
        .collect()
});

/// Whether the file at `path` is prose, for people or for agents.
pub fn is_document(path: &str) -> bool {
    FileType::of(path).role == Role::Document
}

/// Every path of a repository comes through here, and on short text this is several times faster than `rfind`.
fn after_last(byte: u8, text: &str) -> usize {
    text.bytes()
        .rposition(|it| it == byte)
        .map_or(0, |at| at + 1)
}

impl FileType {
    pub fn of(path: &str) -> Self {
        let mut name = Str::from(&path[after_last(b'/', path)..]);
        name.make_ascii_lowercase();
        let mut kind = Self::named(&name).unwrap_or_else(|| {
            match name.trim_start_matches('.').contains('.') {
                true => source(Layout::Unknown, ANY),
                false => code(ANY),
            }
        });
        if name.starts_with(".env.") && kind.language.is_none() {
            kind.keys.get_or_insert(KeyFormat::Env);
        }
        kind
    }

    fn named(name: &str) -> Option<Self> {
        if let Some(kind) = BY_NAME.get(name) {
            return Some(*kind);
        }
        let (stem, extension) = name.split_at(after_last(b'.', name).checked_sub(1)?);
        let lists = ["cmakelists", "requirements", "constraints", "robots"];
        if extension == ".txt" && lists.iter().any(|word| stem.contains(word)) {
            return Some(SCRIPT);
        }
        BY_NAME.get(extension).copied().or_else(|| {
            // `Dockerfile.dev` and `notes.md.bak` have the comments of the name that comes before.
            let before = Self::named(stem)?;
            Some(Self {
                keys: before.keys.filter(|_| TEMPLATES.contains(&&extension[1..])),
                ..source(before.layout, before.comments)
            })
        })
    }

    const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    const fn keys(mut self, keys: KeyFormat) -> Self {
        self.keys = Some(keys);
        self
    }

    const fn language(mut self, language: Language) -> Self {
        self.language = Some(language);
        self
    }

    pub fn is_markdown(self) -> bool {
        matches!(self.layout, Layout::Markdown | Layout::Mdx)
    }

    /// Whether a comment may follow other text on its line.
    pub fn has_trailing_comments(self) -> bool {
        !matches!(self.layout, Layout::Rst | Layout::AsciiDoc | Layout::Org)
    }

    /// The kind of comment that is written into such a file.
    pub fn written(self) -> CommentStyle {
        self.comments[0]
    }
}

impl CommentStyle {
    pub fn takes_line(self) -> bool {
        self.close.is_empty()
    }

    pub fn around(self, body: &str) -> String {
        format!("{} {body} {}", self.open, self.close)
            .trim_end()
            .to_owned()
    }
}

/// Whether `path` is in the copy that a site generator keeps of an earlier release's pages.
pub fn is_frozen(path: &str) -> bool {
    path.contains("versioned_docs/")
        || path.contains("docusaurus-plugin-content-docs") && path.contains("/version-")
}

/// Whether the file at `path` tells what used to be true: a frozen copy, or a changelog.
pub fn is_history(path: &str) -> bool {
    let name = crate::path::file_name(path).to_ascii_lowercase();
    let stem = name.split('.').next().unwrap_or_default();
    is_frozen(path)
        || [
            "changelog",
            "changes",
            "history",
            "news",
            "release-notes",
            "release_notes",
        ]
        .contains(&stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_is_in_the_table_twice() {
        let names = TABLE.iter().flat_map(|(_, names)| names.split(' '));
        assert_eq!(names.count(), BY_NAME.len());
    }

    #[test]
    fn documents_are_told_by_their_name() {
        for path in "README.MD a/b.Rst x.y/z.org README .cursorrules rules/a.mdc".split(' ') {
            assert!(is_document(path), "{path}");
        }
        for path in "md a.md/b a.rs a.md.bak license.py requirements-dev.txt".split(' ') {
            assert!(!is_document(path), "{path}");
        }
    }

    #[test]
    fn a_template_has_the_comments_of_what_it_makes() {
        for path in "ci/Dockerfile.dev a.yml.example .env.sample CMakeLists.txt deploy".split(' ') {
            let kind = FileType::of(path);
            assert_eq!(
                (kind.written(), kind.layout),
                (HASH, Layout::Code),
                "{path}"
            );
        }
        assert_eq!(FileType::of("a.xyz").layout, Layout::Unknown);
        assert_eq!(FileType::of("a.yml.example").keys, Some(KeyFormat::Yaml));
        assert_eq!(FileType::of("a.yml.bak").keys, None);
    }
}
