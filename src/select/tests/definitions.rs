//! The list of a file's definitions.

use super::*;

/// Each as `Kind name(parameters)=value`, after `-` if it is private and `!` if it is deprecated.
fn listed(path: &str, text: &str) -> Vec<String> {
    let assigned = |value: &Option<Value>| {
        value
            .as_ref()
            .map_or(String::new(), |it| format!("={}", it.text))
    };
    let describe = |it: Definition| {
        let parameters = it
            .parameters
            .iter()
            .map(|it| format!("{}{}", it.name, assigned(&it.default)));
        let parameters = format!("({})", parameters.collect::<Vec<_>>().join(","));
        let (private, deprecated) = (
            "-".repeat((!it.is_public).into()),
            "!".repeat(it.is_deprecated.into()),
        );
        format!(
            "{private}{deprecated}{:?} {}{}{}",
            it.kind,
            it.full_name(),
            parameters.replace("()", ""),
            assigned(&it.value)
        )
    };
    definitions(path, text)
        .unwrap()
        .into_iter()
        .map(describe)
        .collect()
}

#[track_caller]
fn assert_lists(path: &str, text: &str, expected: &str) {
    for text in [text, &text.replace('\n', "\r\n")] {
        assert_eq!(listed(path, text).join("; "), expected);
    }
}

#[test]
fn rust() {
    assert_lists(
        "a.rs",
        "pub struct C { pub n: u8, m: u8 }\nimpl Default for C { fn default() -> C { let l = 1; C { n: 8, m: l } } }\n\
        impl C {\n#[deprecated(note = \"x\")]\n/// Doc.\n#[inline]\npub fn old(&self, mut a: u8) {}\n#[allow(unused, deprecated)]\nfn new() {} }\n\
        mod m { pub enum E { A = 1 } pub(crate) const X: &str = \"x\"; }\n",
        "Type C; Field C.n=8; -Field C.m; Method C.default; !Method C.old(a); -Method C.new; -Module m; Type m.E; Variant m.E.A=1; -Constant m.X=x",
    );
}

#[test]
fn python() {
    assert_lists(
        "a.py",
        "MAX = 3\nMAX += 1\n_d = {'k': 1}\nsetup(name='x')\nos.x = 1\nclass K:\n  n: int = 2\n\
        \x20 def __init__(self, a, b: int = 1, *c, d='x', **e):\n    self.t = 30\n    self.n = a\n    local = 1\n\
        \x20   if a:\n      warn('a', DeprecationWarning)\n\
        \x20 @deprecated('x')\n  def a(self): pass\ndef b():\n  warn('b', DeprecationWarning)\n  def inner(): pass\n\
        def c(x):\n  '''Doc.\n\n  .. deprecated:: 1\n  '''\ndef d(x):\n  '''Doc.\n\n  x\n    .. deprecated:: 1\n  '''\n",
        "Constant MAX=3; -Variable _d; -Entry _d.k=1; Type K; Field K.n=2; Method K.__init__(a,b=1,c,d=x,e); Field K.t=30; !Method K.a; !Function b; !Function c(x); Function d(x)",
    );
}

#[test]
fn javascript_and_typescript() {
    let text = "/** @deprecated x */\nexport const f = (a, { b = 1, c } = {}, d = 'x') => { const l = 1 };\nconst N = 2;\nlet h;\n\
        export { N };\nexport class K { #p = 1; constructor(t = 5) { this.u = 6 } }\nrun(() => { var l = { k: 1 } }, { o: 1 });\n\
        exports.Z = true;\nP.prototype.m = function (x) {};\nmodule.exports = { port: 80 };\n";
    for path in ["a.js", "a.ts"] {
        assert_lists(
            path,
            text,
            "!Function f(a,b=1,c,d=x); Constant N=2; -Variable h; Type K; -Field K.#p=1; Method K.constructor(t=5); Field K.u=6; Constant Z=true; Method P.m(x); Entry port=80",
        );
    }
    assert_lists(
        "a.ts",
        "export interface O {\n/** @deprecated */\na?: string\nb(c: number): void }\nexport namespace N { export enum E { X } }\n",
        "Type O; !Field O.a; Method O.b(c); Module N; Type N.E; Variant N.E.X",
    );
}

#[test]
fn go() {
    assert_lists(
        "a.go",
        "package p\n// S is.\n//\n// Deprecated: x\n// y\ntype S struct {\n\tA, b int\n}\nconst (\n\t// Deprecated: x\n\tX = 1\n\tY = 2 // Deprecated: y\n\tZ = 3\n)\n\
        func (t *T) Run(a, b int, c ...string) { var l = 1 }\n",
        "!Type S; !Field S.A; -!Field S.b; !Constant X=1; Constant Y=2; Constant Z=3; Method T.Run(a,b,c)",
    );
}

#[test]
fn java() {
    assert_lists(
        "K.java",
        "public class K { public static final int N = 1; @Deprecated private int n;\n\
        /** @deprecated */\npublic void f(final int a, String... b) { int l = 1; this.z = 2; }\nstatic { int s = 1; } public enum E { X } }\n",
        "Type K; Constant K.N=1; -!Field K.n; !Method K.f(a,b); Type K.E; Variant K.E.X",
    );
}

#[test]
fn c_and_cpp() {
    assert_lists(
        "a.c",
        "#define N 3\n#define F(x) x\ntypedef struct T { int a; void (*cb)(int); } T;\n\
        char *f(int a, char **b) __attribute__((deprecated));\nstatic int g(void) { int l = 1; }\n",
        "Constant N=3; Macro F(x); Type T; Field T.a; Field T.cb; !Function f(a,b); -Function g",
    );
    assert_lists(
        "a.hpp",
        "namespace n { class K { int p; public: [[deprecated]] void f(const S& s, int t = 2); enum class E { X }; }; }\n",
        "Module n; Type n.K; -Field n.K.p; !Method n.K.f(s,t=2); Type n.K.E; Variant n.K.E.X",
    );
}

#[test]
fn csharp() {
    assert_lists(
        "a.cs",
        "namespace A.B;\npublic class K { public const int N = 1; int P { get { var l = 1; } }\n\
        [Obsolete(\"x\")] public void F(this S s, int t = 2, params R[] r) {} }\n",
        "Module A.B; Type A.B.K; Constant A.B.K.N=1; -Field A.B.K.P; !Method A.B.K.F(s,t=2,r)",
    );
}

#[test]
fn kotlin() {
    assert_lists(
        "a.kt",
        "class K(val a: Int = 1, b: String) {\n  @Deprecated(\"x\")\n  fun f(t: Int = 2, u: Int) {\n    val l = 1\n  }\n\
        \x20 private val p = run { val l = 1 }\n}\nconst val N = 3\nenum class E { X }\n",
        "Type K(a=1,b); Field K.a=1; !Method K.f(t=2,u); -Field K.p; Constant N=3; Type E; Variant E.X",
    );
}

#[test]
fn php() {
    assert_lists(
        "a.php",
        "<?php\nclass K {\n/**\n * @deprecated\n */\nconst N = 1;\nprivate $p = 'p';\n\
        function __construct(public int $a = 2, ...$b) { $l = 1; $this->p = 2; }\n\
        function f() { @trigger_error('x', E_USER_DEPRECATED); } }\n",
        "Type K; !Constant K.N=1; -Field K.p=p; Method K.__construct(a=2,b); Field K.a=2; !Method K.f",
    );
}

#[test]
fn ruby() {
    assert_lists(
        "a.rb",
        "module A\n  class K\n    N = 1\n    attr_reader :r\n    # @deprecated x\n    def f(a, b = 1, c:, d: 'x', &e)\n      l = 1\n      @r = 2\n    end\n\
        \x20   def g; end\n    private :g\n    private\n    def h; end\n  end\nend\n",
        "Module A; Type A.K; Constant A.K.N=1; Field A.K.r; !Method A.K.f(a,b=1,c,d=x,e); -Method A.K.g; -Method A.K.h",
    );
}

#[test]
fn hcl() {
    assert_lists(
        "a.tf",
        "variable \"a\" {\n  default = 1\n}\noutput \"b\" {\n  deprecated = \"x\"\n}\nresource \"t\" \"n\" {\n  k = \"v\"\n}\n",
        "Input variable.a=1; Field variable.a.default=1; !Output output.b; !Field output.b.deprecated=x; Block resource.t.n; Field resource.t.n.k=v",
    );
}

#[test]
fn places_are_given() {
    let text = "\n#[a]\nstatic mut X: u8 = 7;\nfn f() { X = 1 }\n";
    let found = definitions("a.rs", text).unwrap().remove(0);
    assert_eq!((found.line, found.is_reassigned), (3, true));
    assert_eq!(&text[found.span], "#[a]\nstatic mut X: u8 = 7;");
    assert_eq!(&text[found.value.unwrap().span], "7");
}

#[test]
fn a_syntax_error_does_not_lose_the_rest() {
    for (path, text) in [
        ("a.rs", "fn a() {}\nfn b() { let = ; }\nfn z() {}\n"),
        (
            "a.py",
            "def a(): pass\ndef b():\n  x = = 1\ndef z(): pass\n",
        ),
        ("a.c", "int a;\nint b() { return 1 +; }\nint z;\n"),
        ("a.rb", "def a; end\ndef b\n  1 + * )\nend\ndef z; end\n"),
    ] {
        let names: Vec<_> = definitions(path, text)
            .unwrap()
            .into_iter()
            .map(|it| it.name)
            .collect();
        assert_eq!(names, ["a", "b", "z"], "{path}");
    }
}

#[test]
fn what_cannot_be_listed_is_refused() {
    for (path, text, word) in [
        ("a.zig", String::new(), "language"),
        ("a.c", "int a;\0".into(), "binary"),
        ("a.c", " ".repeat(DEFINITIONS_LIMIT + 1), "2 MiB"),
        (
            "a.py",
            format!("A = [{}]", "0,".repeat(1_000_000)),
            "million steps",
        ),
        (
            "a.rs",
            "mod a {".repeat(200) + &"}".repeat(200),
            "limit of 128",
        ),
    ] {
        let error = definitions(path, &text).unwrap_err();
        assert!(error.message().contains(word), "{error}");
    }
}
