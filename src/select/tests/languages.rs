//! `--symbol` in C, C++, C#, Kotlin, PHP, Ruby and HCL.

use super::*;

#[track_caller]
fn assert_reads(path: &str, text: &str, values: &[(&str, &str)], computed: &[&str]) {
    assert_values(path, text, symbol, values);
    for name in computed {
        assert_eq!(selected(path, text, &symbol(name)).value, None, "{name}");
    }
}

#[test]
fn c_and_cpp_constants() {
    let text = "#define A 30 // s\n#define U \"http://x\" /* c */\n#define P (-1UL)\n#define Q (1) + (2)\n\
                #define J \"a\" A \"b\"\nextern int e;\nint e = 4;\nint one[] = {1};\n\
                static const char *S = \"s\", C = 'c';\nenum Mode { X = 0x1F };\nstruct T d = { .port = 80 };\n";
    let values = [
        ("A", "30"),
        ("Q", "3"),
        ("U", "http://x"),
        ("P", "-1"),
        ("e", "4"),
        ("S", "s"),
        ("C", "c"),
        ("Mode.X", "0x1F"),
        ("d.port", "80"),
    ];
    for path in ["a.c", "a.h", "a.cpp"] {
        assert_reads(path, text, &values, &["J", "one"]);
    }
    let split = Document::new("a.c", "#define K 1 /* c */ + 2\n").select(&symbol("K"));
    assert_eq!(split.ok().and_then(|found| found.value), None);
    let text = "namespace a::b { class K { static constexpr int N = 1'000; int m{3}; void f(int t = 2); }; }\n\
                int K::z = 5;\nauto T = std::chrono::seconds(9);\nstd::vector<int> v(7);\nauto R = R\"(r)\";\n";
    let values = [
        ("a::b::K::N", "1'000"),
        ("K.m", "3"),
        ("f.t", "2"),
        ("K::z", "5"),
        ("T", "9"),
    ];
    assert_reads("a.hpp", text, &values, &["v", "R"]);
}

#[test]
fn csharp_constants() {
    let text = "namespace A.B { class K { const decimal N = 1.5m, M = 2; string P { get; set; } = @\"x\";\n\
                int Q => 3; TimeSpan T = TimeSpan.FromSeconds(9); string I = $\"{N}\"; enum E { X = 1 }\n\
                void F(int t = 2) {} O o = new() { Port = 80 }; } }\n";
    let values = [
        ("A.B.K.N", "1.5"),
        ("M", "2"),
        ("P", "x"),
        ("Q", "3"),
        ("T", "9"),
        ("E.X", "1"),
        ("F.t", "2"),
        ("o.Port", "80"),
    ];
    assert_reads("a.cs", text, &values, &["I"]);
}

#[test]
fn kotlin_constants() {
    let text = "class K(val a: Int = 1) {\n  companion object {\n    const val N = 30L\n  }\n\
                \x20 fun f(t: Int = 2, u: String = \"u\") {}\n}\nval R = \"\"\"r\"\"\"\nval I = \"a$R\"\nval D = \"$5\"\n";
    let values = [
        ("K.a", "1"),
        ("K.N", "30"),
        ("K.f.t", "2"),
        ("f.u", "u"),
        ("R", "r"),
        ("D", "$5"),
    ];
    assert_reads("a.kt", text, &values, &["I"]);
}

#[test]
fn php_constants() {
    let text = "<?php\nconst A = 1;\ndefine('B', 'x');\n$c = ['k' => TRUE];\n$i = \"a$c\";\nenum E: int { case X = 4; }\n\
                class K { const N = 30; private static $p = \"p\"; function f($t = 2.5) {} }\n";
    let values = [
        ("A", "1"),
        ("B", "x"),
        ("c.k", "TRUE"),
        ("E::X", "4"),
        ("K::N", "30"),
        ("K.p", "p"),
        ("f.t", "2.5"),
    ];
    assert_reads("a.php", text, &values, &["i"]);
}

#[test]
fn ruby_constants() {
    let text = "module A::B\n  V = '1.2'.freeze\n  H = { a: 1, 'b' => :c }.freeze\n  I = \"#{V}\"\n  W = %q(a\"b\")\n\
                \x20 def ok?(t = 2, u: 1_000)\n    @v = 3\n  end\nend\n";
    let values = [
        ("A::B::V", "1.2"),
        ("H.a", "1"),
        ("H.b", "c"),
        ("ok?.t", "2"),
        ("u", "1_000"),
        ("v", "3"),
    ];
    assert_reads("a.rb", text, &values, &["I", "W"]);
}

#[test]
fn hcl_values() {
    let text = "variable \"size\" {\n  default = -30\n}\nlocals {\n  m = { k = \"v\", \"j\" : true }\n  i = \"a${b}\"\n}\n\
                resource \"disk\" \"main\" {\n  gb = 8\n}\n";
    let values = [
        ("variable.size", "-30"),
        ("size.default", "-30"),
        ("locals.m.k", "v"),
        ("m.j", "true"),
        ("disk.main.gb", "8"),
    ];
    assert_reads("a.tf", text, &values, &["i", "disk.main"]);
}

/// In each case the last line assigns again.
#[test]
fn a_reassigned_variable_is_refused() {
    for (path, name, text) in [
        ("a.c", "X", "int X = 1;\nvoid f(void) { X *= 2; }"),
        (
            "a.cpp",
            "K.n",
            "class K { int n = 1; void f(); };\nvoid K::f() { ++n; }",
        ),
        (
            "a.cpp",
            "K.n",
            "class K { int n = 1;\nvoid f(int n) { this->n = n; } };",
        ),
        ("a.cs", "K.n", "class K { int n = 1;\nvoid F() { n--; } }"),
        (
            "a.cs",
            "K.n",
            "class K { int n = 1;\nvoid F() { int.TryParse(s, out n); } }",
        ),
        ("a.kt", "x", "var x = 1\nfun f() { x++ }"),
        ("a.kt", "x", "var x = 1\nfun f() { if (a) x += 2 }"),
        ("a.php", "x", "<?php $x = 1;\n$x .= 'a';"),
        (
            "a.php",
            "x",
            "<?php $x = 1;\nfunction f() { global $x; $x = 2; }",
        ),
        (
            "a.php",
            "x",
            "<?php $x = 1;\n$f = function () use (&$x) { $x++; };",
        ),
        (
            "a.php",
            "K.p",
            "<?php class K { static $p = 1;\nfunction f() { self::$p++; } }",
        ),
        ("a.rb", "X", "X = 1\nX += 1"),
        ("a.rb", "x", "x = 1\na.each { x += 1 }"),
        ("a.rb", "g", "$g = 1\ndef f; $g = 2; end"),
        (
            "a.rb",
            "K.a.v",
            "class K\ndef a; @v = 1; end\ndef b; @v += 1; end; end",
        ),
    ] {
        let said = format!("reassigned at line {}", text.lines().count());
        assert_refused(path, text, &symbol(name), &[&said]);
    }
}

/// Each case is the tokens that ledgers will hold, then ways to write them.
#[test]
fn a_definition_is_hashed_as_its_tokens() {
    let cases: [(&str, &str, &[&str]); 8] = [
        (
            "a.c",
            "int|f|(|)|{|return|\"a b\"|;|}",
            &[
                "int f();\nint f() { return \"a b\"; }",
                "int\nf()\n{ // c\nreturn \"a b\";\n}",
            ],
        ),
        (
            "a.c",
            "#|define|f|(|x|)|g|(|x|,|\"a b\"|)",
            &[
                "#define f(x) g(x, \"a b\")\n",
                "#define f(x) g(x, \\\n \"a b\") // c\n",
            ],
        ),
        (
            "a.cpp",
            "template|<|class|T|>|T|f|(|)|{|}",
            &["template <class T> T f() {}"],
        ),
        (
            "a.cs",
            "[|A|]|int|f|(|)|=|>|1",
            &[
                "class K { [A] int f() => 1; }",
                "class K {\n/// Doc.\n[A]\nint f() =>\n1; }",
            ],
        ),
        (
            "a.kt",
            "fun|f|(|)|{|a|;|b|(|)|;|}",
            &["fun f() { a; b() }", "fun f() {\n  a // c\n  b()\n}\n"],
        ),
        (
            "a.php",
            "function|f|(|)|{|return|'a b'|;|}",
            &[
                "<?php function f() { return 'a b'; }",
                "<?php\nfunction f()\n{ # c\nreturn 'a b';\n}",
            ],
        ),
        (
            "a.rb",
            "def|f|a|;|b|(|1|)|;|end",
            &[
                "def f\n  a\n  b(1)\nend\n",
                "def f\n  a; b(\n1, # c\n)\nend\n",
            ],
        ),
        (
            "a.tf",
            "f|{|a|=|\"x y\"|;|b|=|1|;|}",
            &[
                "f {\n  a = \"x y\"\n  b = 1\n}\n",
                "f {\n  # c\n  a   = \"x y\"\n\n  b = 1 # c\n}\n",
            ],
        ),
    ];
    for (path, tokens, texts) in cases {
        let parts = tokens
            .split('|')
            .flat_map(|token| [b"\xff", token.as_bytes()]);
        let expected: [u8; 32] = blake3::hash(&parts.collect::<Vec<_>>().concat()).into();
        for text in texts {
            assert_eq!(
                selected(path, text, &symbol("f")).digest,
                expected,
                "{text}"
            );
        }
    }
}

#[test]
fn what_lies_outside_a_node_is_still_watched() {
    for (path, text) in [
        ("a.rb", "F = <<~X\n  one\nX\nG = 1\n"),
        ("a.kt", "fun g(F: Int = one()) {}\n"),
        ("a.kt", "val F: Int\n  get() = one()\n"),
        ("a.php", "<?php class K { const F = [one]; }"),
    ] {
        let digest = |text: &str| selected(path, text, &symbol("F")).digest;
        assert_ne!(digest(text), digest(&text.replace("one", "two")), "{text}");
    }
}
